#pragma once

#include "isp/compute/device.h"

namespace ispd::compute {

/// Throws Error, with the cure, if there is none.
std::vector<DeviceInfo> listOpenClDevices();
std::shared_ptr<Device> openOpenClDevice(const DeviceInfo& info);

}  // namespace ispd::compute
