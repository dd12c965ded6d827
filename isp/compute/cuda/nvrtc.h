#pragma once

#include <string>

#include "isp/compute/device.h"

/// NVIDIA's run-time compiler, which works without a GPU. Both calls throw Error if it is not installed.
namespace ispd::compute::nvrtc {

std::string version();

/// Machine code for a compute capability, such as 87 for Orin.
Binary compile(const std::string& source, const std::string& entry, int capability);

}  // namespace ispd::compute::nvrtc
