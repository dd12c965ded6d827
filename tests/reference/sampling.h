#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/reference/raster.h"

/// What the models of motion share. Pixels are centred on whole coordinates, and borders are replicated.
namespace ispd::reference {

/// Weighs the pixels within `radius` of a place by `weight(distance)` along each axis.
template <typename Weight>
double sampleWith(const Raster& raster, double x, double y, int c, int radius, Weight weight) {
  const int left = static_cast<int>(std::floor(x));
  const int top = static_cast<int>(std::floor(y));
  double sum = 0;
  for (int row = top + 1 - radius; row <= top + radius; ++row) {
    for (int column = left + 1 - radius; column <= left + radius; ++column)
      sum += weight(std::abs(column - x)) * weight(std::abs(row - y)) *
             raster.at(column, row, c, Border::Replicate);
  }
  return sum;
}

inline double sampleLinear(const Raster& raster, double x, double y, int c = 0) {
  return sampleWith(raster, x, y, c, 1, [](double d) { return 1 - d; });
}

/// Catmull-Rom.
inline double sampleCubic(const Raster& raster, double x, double y, int c = 0) {
  return sampleWith(raster, x, y, c, 2, [](double d) {
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
  });
}

/// A raster and its halvings by the filter 1 3 3 1, while both sides keep 8 pixels.
inline std::vector<Raster> pyramidOf(const Raster& raster) {
  std::vector<Raster> levels{raster};
  while (std::min(levels.back().width, levels.back().height) >= 15) {
    const Raster& fine = levels.back();
    levels.push_back(Raster::of((fine.width + 1) / 2, (fine.height + 1) / 2, 1, [&](int x, int y, int) {
      return sampleWith(fine, 2 * x + 0.5, 2 * y + 0.5, 0, 2, [](double d) { return (2 - d) / 4; });
    }));
  }
  return levels;
}

/// The median of five across, and then of five down.
inline Raster separableMedian(const Raster& raster) {
  const auto along = [](const Raster& source, int dx, int dy) {
    return source.like([&](int x, int y, int c) {
      std::array<double, 5> values{};
      for (int i = -2; i <= 2; ++i)
        values[i + 2] = source.at(x + i * dx, y + i * dy, c, Border::Replicate);
      std::sort(values.begin(), values.end());
      return values[2];
    });
  };
  return along(along(raster, 1, 0), 0, 1);
}

}  // namespace ispd::reference
