#pragma once

#include <memory>

#include "isp/compute/opencl/objects.h"

namespace ispd::compute::opencl {

std::unique_ptr<Queue> makeQueue(cl::CommandQueue queue);
/// With `driverSpins`, a wait naps and asks again.
std::unique_ptr<Event> makeEvent(bool driverSpins);
std::unique_ptr<Timer> makeTimer();

}  // namespace ispd::compute::opencl
