#pragma once

#include <array>
#include <memory>

#include "daemon/sources/source.h"

namespace ispd {

/// A raw camera that looks at a drawn scene. It never ends, and gives frames as fast as they are read.
std::unique_ptr<Source> makeSimulatedSource();

/// The x, y of the centres of the colour chart's corner patches, clockwise from dark skin, without shake.
/// The centre of the top-left pixel is 0, 0.
std::array<std::array<float, 2>, 4> simulatedChartCorners(Size size);

}  // namespace ispd
