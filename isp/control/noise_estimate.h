#pragma once

#include "isp/control/noise_model.h"
#include "isp/control/statistics.h"

namespace ispd {

/// The noise in the flattest parts of the picture. Only for raw data does it grow with the level.
SensorNoise estimateNoise(const Statistics& statistics, bool raw);

}  // namespace ispd
