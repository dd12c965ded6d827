#pragma once

#include "tests/reference/raster.h"

namespace ispd::reference {

struct Tvl1 {
  /// 1 / lambda, in 8-bit levels.
  double smoothness = 5;
  int warps = 4;
  int iterations = 20;
  int finestLevel = 0;
};

/// A vector for each pixel of `from`.
Raster tvl1Flow(Raster from, Raster to, const Tvl1& settings);

}  // namespace ispd::reference
