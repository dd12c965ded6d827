#pragma once

#include <vector>

#include "tests/reference/raster.h"

namespace ispd::reference {

struct Tvl1 {
  /// 1 / lambda, in 8-bit levels.
  double smoothness = 4;
  int warps = 3;
  int iterations = 20;
};

/// The flow between two pyramids, which start with their finest level, in that level's pixels.
Raster tvl1Flow(const std::vector<Raster>& from, const std::vector<Raster>& to, const Tvl1& settings);

}  // namespace ispd::reference
