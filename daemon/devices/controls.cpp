#include "daemon/devices/controls.h"

#include <linux/videodev2.h>

#include <algorithm>
#include <cmath>

namespace ispd {
namespace {

bool holdsOneNumber(const v4l2_query_ext_ctrl& query) {
  return !(query.flags & (V4L2_CTRL_FLAG_DISABLED | V4L2_CTRL_FLAG_HAS_PAYLOAD)) &&
         query.type != V4L2_CTRL_TYPE_CTRL_CLASS && query.type != V4L2_CTRL_TYPE_BUTTON;
}

Control controlFrom(const v4l2_query_ext_ctrl& query) {
  return {.id = query.id,
          .name = query.name,
          .minimum = query.minimum,
          .maximum = std::max(query.minimum, query.maximum),
          .step = std::max<int64_t>(1, static_cast<int64_t>(query.step)),
          .defaultValue = query.default_value,
          .isWide = query.type == V4L2_CTRL_TYPE_INTEGER64,
          .isReadOnly = (query.flags & V4L2_CTRL_FLAG_READ_ONLY) != 0};
}

v4l2_ext_controls listOf(v4l2_ext_control& value) {
  v4l2_ext_controls list{};
  list.count = 1;
  list.controls = &value;
  return list;
}

}  // namespace

int64_t Control::nearest(double value) const {
  if (!(value > static_cast<double>(minimum)))
    return minimum;
  if (value >= static_cast<double>(maximum))
    return maximum;
  if (step == 1)
    return std::llround(value);
  return std::min<int64_t>(maximum, minimum + step * std::llround((value - minimum) / step));
}

std::optional<Control> findControl(const DeviceNode& node, uint32_t id) {
  v4l2_query_ext_ctrl query{};
  query.id = id;
  if (node.tryControl(VIDIOC_QUERY_EXT_CTRL, &query) || !holdsOneNumber(query))
    return std::nullopt;
  return controlFrom(query);
}

std::vector<Control> listControls(const DeviceNode& node) {
  std::vector<Control> controls;
  for (uint32_t last = 0;;) {
    v4l2_query_ext_ctrl query{};
    query.id = last | V4L2_CTRL_FLAG_NEXT_CTRL;
    if (node.tryControl(VIDIOC_QUERY_EXT_CTRL, &query) || query.id <= last)
      return controls;
    if (holdsOneNumber(query))
      controls.push_back(controlFrom(query));
    last = query.id;
  }
}

std::optional<int64_t> readControl(const DeviceNode& node, uint32_t id) {
  const std::optional<Control> control = findControl(node, id);
  v4l2_ext_control value{};
  value.id = id;
  v4l2_ext_controls list = listOf(value);
  if (!control || node.tryControl(VIDIOC_G_EXT_CTRLS, &list))
    return std::nullopt;
  return control->isWide ? int64_t{value.value64} : int64_t{value.value};
}

int64_t writeControl(const DeviceNode& node, const Control& control, double wanted) {
  v4l2_ext_control value{};
  value.id = control.id;
  if (control.isWide)
    value.value64 = control.nearest(wanted);
  else
    value.value = static_cast<int32_t>(control.nearest(wanted));
  v4l2_ext_controls list = listOf(value);
  node.control(VIDIOC_S_EXT_CTRLS, &list, "set the control '" + control.name + "'");
  return control.isWide ? int64_t{value.value64} : int64_t{value.value};
}

bool writeControlIfPresent(const DeviceNode& node, uint32_t id, double value) {
  const std::optional<Control> control = findControl(node, id);
  if (!control || control->isReadOnly)
    return false;
  writeControl(node, *control, value);
  return true;
}

}  // namespace ispd
