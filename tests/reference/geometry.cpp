#include "tests/reference/geometry.h"

#include <algorithm>
#include <cmath>

namespace ispd::reference {
namespace {

/// Makes each plane of a picture of `width` x `height` from `sample(plane, sampling, x, y, channel)`.
template <typename Sample>
Planes remade(const Planes& picture, int width, int height, Sampling chromaSampling, Sample sample) {
  const auto remake = [&](const Raster& plane, Sampling sampling) {
    if (plane.samples.empty())
      return Raster{};
    return Raster::of((width + sampling.x - 1) / sampling.x, (height + sampling.y - 1) / sampling.y,
                      plane.channels, [&](int x, int y, int c) { return sample(plane, sampling, x, y, c); });
  };
  return {remake(picture.main, {1, 1}), remake(picture.chroma, chromaSampling), chromaSampling};
}

/// Keys' cubic, with a = -1/2.
double cubic(double distance) {
  const double d = std::abs(distance);
  if (d < 1)
    return 1.5 * d * d * d - 2.5 * d * d + 1;
  return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
}

template <typename Sample>
double filtered(double centre, double step, Sample sample) {
  const double width = std::max(step, 1.0);
  double sum = 0;
  double weights = 0;
  for (int i = static_cast<int>(std::floor(centre - 2 * width)); i <= centre + 2 * width; ++i) {
    const double weight = cubic((i + 0.5 - centre) / width);
    sum += weight * sample(i);
    weights += weight;
  }
  return sum / weights;
}

}  // namespace

Planes crop(const Planes& picture, int left, int top, int width, int height) {
  return remade(picture, width, height, picture.sampling,
                [&](const Raster& plane, Sampling sampling, int x, int y, int c) {
                  return plane(x + left / sampling.x, y + top / sampling.y, c);
                });
}

Planes flip(const Planes& picture, bool horizontal, bool vertical) {
  return remade(picture, picture.main.width, picture.main.height, picture.sampling,
                [&](const Raster& plane, Sampling, int x, int y, int c) {
                  return plane(horizontal ? plane.width - 1 - x : x, vertical ? plane.height - 1 - y : y, c);
                });
}

Planes rotate(const Planes& picture, int turns) {
  Planes turned = picture;
  for (int turn = 0; turn < turns; ++turn) {
    turned = remade(
        turned, turned.main.height, turned.main.width, {turned.sampling.y, turned.sampling.x},
        [](const Raster& plane, Sampling, int x, int y, int c) { return plane(y, plane.height - 1 - x, c); });
  }
  return turned;
}

Planes scale(const Planes& picture, int width, int height, bool stretch) {
  double stepX = static_cast<double>(picture.main.width) / width;
  double stepY = static_cast<double>(picture.main.height) / height;
  if (!stretch)
    stepX = stepY = std::min(stepX, stepY);
  const double left = std::floor((picture.main.width - stepX * width) / 2 + 1e-9);
  const double top = std::floor((picture.main.height - stepY * height) / 2 + 1e-9);
  return remade(picture, width, height, picture.sampling,
                [&](const Raster& plane, Sampling sampling, int x, int y, int c) {
                  return filtered(top / sampling.y + (y + 0.5) * stepY, stepY, [&](int row) {
                    return filtered(left / sampling.x + (x + 0.5) * stepX, stepX,
                                    [&](int column) { return plane.at(column, row, c, Border::Replicate); });
                  });
                });
}

}  // namespace ispd::reference
