#pragma once

#include "daemon/config/config.h"
#include "isp/image/frame.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

/// Lays the chain's black_level settings over what is known. Returns those that the command line gave.
SensorProfile applyLevels(const config::Config& config, const FrameFormat& format, SensorProfile& known);

}  // namespace ispd
