// tests/cli/test_dewarp.py compares the lens models with OpenCV's. This checks the sampling of YUV planes.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/kernels/harness.h"

namespace ispd::test {
namespace {

/// Turns and zooms a plane about the picture's middle, through a tent that widens as the plane shrinks.
Raster turnedPlane(const Raster& plane, Size picture, int span, double degrees, double zoom, double black) {
  const double angle = degrees * std::numbers::pi / 180, width = std::max(1 / zoom, 1.0);
  const double middleX = 0.5 * picture.width / span - 0.5, middleY = 0.5 * picture.height / span - 0.5;
  const auto inside = [&](double place, int size) {
    return std::clamp(std::min(place + 0.5, size - 0.5 - place) * span / width + 0.5, 0.0, 1.0);
  };
  return plane.like([&](int x, int y, int c) {
    const double u = middleX + ((x - middleX) * std::cos(angle) + (y - middleY) * std::sin(angle)) / zoom;
    const double v = middleY + ((y - middleY) * std::cos(angle) - (x - middleX) * std::sin(angle)) / zoom;
    double sum = 0, total = 0;
    for (int row = static_cast<int>(std::ceil(v - width)); row < v + width; ++row) {
      for (int column = static_cast<int>(std::ceil(u - width)); column < u + width; ++column) {
        const double weight = (width - std::abs(row - v)) * (width - std::abs(column - u));
        sum += weight * plane.at(column, row, c, reference::Border::Replicate);
        total += weight;
      }
    }
    return black + inside(u, plane.width) * inside(v, plane.height) * (sum / total - black);
  });
}

KERNEL_SUITE(Dewarp, Target::Cpu, Target::Gpu);

TEST_P(Dewarp, AgreesEnlargingAndShrinking) {
  const YuvEncoding limited{YuvMatrix::Bt709, YuvRange::Limited};
  for (const double zoom : {1.2, 0.6}) {
    expectModel({formatOf("NV12", {}, limited), {fmt::format("dewarp roll=12 zoom={}", zoom)}, "NV12"},
                [&](const Planes& yuv) {
                  const Size size{yuv.main.width, yuv.main.height};
                  return Planes{turnedPlane(yuv.main, size, 1, 12, zoom, 16 * kLevel),
                                turnedPlane(yuv.chroma, size, 2, 12, zoom, reference::kNeutral)};
                });
  }
}

}  // namespace
}  // namespace ispd::test
