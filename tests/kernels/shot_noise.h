#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "tests/kernels/harness.h"
#include "tests/reference/color.h"

namespace ispd::test {

/// Makes the stages see noise that grows with brightness, and gives the models the same.
class ShotNoise {
public:
  void impose(FrameState& frame) {
    frame.noise = NoiseModel({.shot = 2e-3f, .read = 1e-4f}, ColorModel::Yuv);
    const auto knots = std::to_array(frame.noise.of(NoiseModel::Channels::Luma).curve.variance);
    points_.clear();
    for (size_t i = 0; i < knots.size(); ++i)
      points_.insert(points_.end(), {i / (knots.size() - 1.0), knots[i]});
  }

  /// Each 2x2 has the noise of its mean.
  Raster ofLuma(const Raster& luma) const {
    return luma.like([&](int x, int y, int) {
      double mean = 0;
      for (int i = 0; i < 4; ++i)
        mean += luma.at(x / 2 * 2 + i % 2, y / 2 * 2 + i / 2, 0, reference::Border::Reflect101) / 4;
      return varianceAt(mean);
    });
  }

  /// Each 2x2 has the noise of its top-left pixel, in a luma plane that is `scale` times as wide.
  Raster ofChroma(const Raster& luma, int scale) const {
    return binned(luma, scale).like([&](int x, int y, int) {
      return varianceAt(luma(scale * (x & ~1), scale * (y & ~1)));
    });
  }

  /// The knots are evenly spaced in the square root of brightness.
  double varianceAt(double brightness) const {
    return reference::tableCurve(points_)(std::sqrt(std::max(brightness, 0.0)));
  }

private:
  std::vector<double> points_;
};

}  // namespace ispd::test
