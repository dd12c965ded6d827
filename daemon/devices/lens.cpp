#include "daemon/devices/lens.h"

#include <linux/videodev2.h>

#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {

std::optional<Lens> Lens::open(const std::optional<std::string>& node) try {
  if (!node)
    return std::nullopt;
  DeviceNode device(*node);
  const std::optional<Control> focus = findControl(device, V4L2_CID_FOCUS_ABSOLUTE);
  if (!focus || focus->isReadOnly || focus->minimum == focus->maximum)
    throw Error("{} has no control for an absolute position", *node);
  return Lens(std::move(device), *focus);
} catch (const Error& error) {
  log::warnOnce("the lens cannot be focused: {}", error.what());
  return std::nullopt;
}

float Lens::position() const {
  const int64_t code = readControl(node_, focus_.id).value_or(focus_.defaultValue);
  return static_cast<float>(static_cast<double>(code - focus_.minimum) / travel());
}

void Lens::moveTo(float position) const {
  writeControl(node_, focus_, static_cast<double>(focus_.minimum) + position * travel());
}

}  // namespace ispd
