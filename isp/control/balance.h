#pragma once

#include <optional>

#include "isp/control/statistics.h"

namespace ispd {

/// Red, green and blue gains that make the scene's greys neutral; nothing if it is all dark or clipped.
std::optional<Vector3> estimateBalance(const Statistics& statistics, float black);

}  // namespace ispd
