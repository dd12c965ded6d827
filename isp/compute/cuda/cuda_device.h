#pragma once

#include "isp/compute/device.h"

namespace ispd::compute {

/// Throws Error, with the cure, if there is none.
std::vector<DeviceInfo> listCudaDevices();
std::shared_ptr<Device> openCudaDevice(const DeviceInfo& info);

}  // namespace ispd::compute
