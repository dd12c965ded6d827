#pragma once

#include <optional>

#include "tests/reference/raster.h"

namespace ispd::reference {

struct Nlm {
  int patch = 3;
  int search = 7;
  std::optional<double> h;        ///< Without it, h^2 is 1.6 times the noise variance.
  std::optional<double> falloff;  ///< Without it, its square is 1.2 times the search radius's.
  Border border = Border::Reflect101;
};

/// `variance` is the noise's at each pixel. A plane of two channels is chroma.
Raster nlm(const Raster& plane, const Raster& variance, const Nlm& settings);

/// Each pixel of chroma as the mean of every fourth one within 12 along each axis, in a chequerboard, by
/// a biweight of how far their U, V and `luma` are from its own. `luma` has chroma's size, and `reach` is the
/// squared distance that has no weight.
Raster coarseChroma(const Raster& chroma, const Raster& luma, const Raster& reach);

/// Nothing of a filter's result in a 4x2 block whose noise is under `threshold`, and all from twice that
/// variance.
Raster fadedIn(const Raster& plane, const Raster& filtered, const Raster& variance, double threshold);

/// An unsharp mask against a 3x3 binomial blur, cored, and held near the range of the 3x3.
Raster sharpen(const Raster& plane, double amount, double threshold, double overshoot);

}  // namespace ispd::reference
