#include "daemon/sources/v4l2/jetson.h"

#include <algorithm>
#include <fstream>

#include "daemon/devices/controls.h"
#include "daemon/devices/jetson_controls.h"
#include "isp/base/error.h"

namespace ispd::jetson {

bool drives(const DeviceNode& node) {
  return findControl(node, kBypassMode).has_value();
}

int prepare(const DeviceNode& node, const v4l2::Mode& mode, int stride) {
  // The hardware writes rows at multiples of this, whatever stride the driver reports.
  constexpr int kAlignment = 64;
  if (stride % kAlignment != 0)
    throw InputError("a Jetson needs a stride that is a multiple of {}, such as {}", kAlignment,
                     roundUp(stride, kAlignment));
  if (stride == 0)
    stride = roundUp(mode.pixel->rowBytes(mode.size.width), kAlignment);
  writeControlIfPresent(node, kBypassMode, 0);
  // Without this, the start of the stream resets exposure, gain and rate.
  writeControlIfPresent(node, kOverrideEnable, 1);
  writeControlIfPresent(node, kSensorMode, mode.index);
  writeControlIfPresent(node, kPreferredStride, stride);
  return stride;
}

std::string thisSoc() {
  std::string compatible;
  std::getline(std::ifstream("/sys/firmware/devicetree/base/compatible"), compatible);
  return compatible;
}

int sampleShift(std::string_view soc, const PixelFormat& pixel) {
  const auto is = [&](std::string_view name) { return soc.find(name) != std::string_view::npos; };
  const bool isNano = is("nvidia,tegra210");
  const bool isTx2 = is("nvidia,tegra186");
  if (pixel.packing != Packing::Word || isNano)
    return 0;
  return std::max(0, (isTx2 ? 14 : 16) - pixel.bits);
}

}  // namespace ispd::jetson
