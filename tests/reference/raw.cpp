#include "tests/reference/raw.h"

#include <algorithm>

namespace ispd::reference {
namespace {

/// Linear values saturate at white, but keep some noise below black.
double saturate(double value) {
  return std::clamp(value, -0.125, 1.0);
}

}  // namespace

int colorOf(std::string_view order, int x, int y) {
  return static_cast<int>(std::string_view("RGB").find(order[y % 2 * 2 + x % 2]));
}

Raster mosaicOf(const Raster& rgb, std::string_view order) {
  return Raster::of(rgb.width, rgb.height, 1,
                    [&](int x, int y, int) { return rgb(x, y, colorOf(order, x, y)); });
}

Raster blackLevel(const Raster& raw, const std::array<double, 4>& black, double white) {
  return raw.like([&](int x, int y, int) {
    const double level = black[y % 2 * 2 + x % 2];
    return saturate((raw(x, y) - level) / (white - level));
  });
}

Raster whiteBalance(const Raster& raw, std::array<double, 3> gains, std::string_view order) {
  const double least = std::min({gains[0], gains[1], gains[2]});
  return raw.like([&](int x, int y, int c) {
    return std::min(raw(x, y, c) * gains[raw.channels == 3 ? c : colorOf(order, x, y)] / least, 1.0);
  });
}

Raster demosaic(const Raster& mosaic, std::string_view order) {
  return Raster::of(mosaic.width, mosaic.height, 3, [&](int x, int y, int wanted) {
    const auto pair = [&](int dx, int dy) {
      return mosaic.at(x + dx, y + dy, 0, Border::Reflect101) +
             mosaic.at(x - dx, y - dy, 0, Border::Reflect101);
    };
    const double c = mosaic(x, y);
    const double h1 = pair(1, 0), v1 = pair(0, 1), h2 = pair(2, 0), v2 = pair(0, 2);
    const double d = pair(1, 1) + pair(1, -1);
    if (wanted == colorOf(order, x, y))
      return saturate(c);
    if (wanted == 1)
      return saturate((4 * c + 2 * (h1 + v1) - (h2 + v2)) / 8);
    if (wanted == colorOf(order, x + 1, y))
      return saturate((5 * c + 4 * h1 - h2 + v2 / 2 - d) / 8);
    if (wanted == colorOf(order, x, y + 1))
      return saturate((5 * c + 4 * v1 - v2 + h2 / 2 - d) / 8);
    return saturate((6 * c + 2 * d - 1.5 * (h2 + v2)) / 8);
  });
}

}  // namespace ispd::reference
