#pragma once

#include "isp/base/param.h"
#include "isp/compute/devices.h"

namespace ispd::config {

/// The `compute` section.
struct ComputeSettings {
  compute::DeviceRequest device;
  bool shedLoad = true;

  Params params() {
    return {
        Param("backend", &device.backend, {"auto", "opencl", "cuda"}, "How to reach the device.").rebuilds(),
        Param("device", &device.name, "Part of the device's name.").rebuilds(),
        {"shed_load", &shedLoad, "Lower the quality rather than drop frames when the device is too slow."}};
  }
};

}  // namespace ispd::config
