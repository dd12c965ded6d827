#pragma once

#include <cstddef>
#include <vector>

/// Plain, slow models of the kernels, written from their definitions. They use nothing from isp/.
namespace ispd::reference {

/// One 8-bit level. Samples run from 0 to 1.
constexpr double kLevel = 1.0 / 255;
/// U and V of a grey.
constexpr double kNeutral = 128 * kLevel;

enum class Border { Reflect101, Replicate, Reflect, Wrap, Constant };

/// The coordinate inside `size` that stands for `i`.
inline int inside(int i, int size, Border border) {
  while (i < 0 || i >= size) {
    if (border == Border::Wrap)
      i += i < 0 ? size : -size;
    else if (border == Border::Reflect)
      i = i < 0 ? -1 - i : 2 * size - 1 - i;
    else if (border == Border::Reflect101 && size > 1)
      i = i < 0 ? -i : 2 * size - 2 - i;
    else
      i = i < 0 ? 0 : size - 1;
  }
  return i;
}

struct Raster {
  int width = 0;
  int height = 0;
  int channels = 0;
  std::vector<double> samples;

  /// Takes each sample from `sample(x, y, channel)`.
  template <typename Sample>
  static Raster of(int width, int height, int channels, Sample sample) {
    Raster raster{width, height, channels, std::vector<double>(size_t(width) * height * channels)};
    raster.forEach([&](int x, int y, int c) { raster(x, y, c) = sample(x, y, c); });
    return raster;
  }

  /// The same, at this raster's size.
  template <typename Sample>
  Raster like(Sample sample) const {
    return of(width, height, channels, sample);
  }

  template <typename Visit>
  void forEach(Visit visit) const {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        for (int c = 0; c < channels; ++c)
          visit(x, y, c);
      }
    }
  }

  double& operator()(int x, int y, int c = 0) { return samples[(size_t(y) * width + x) * channels + c]; }
  double operator()(int x, int y, int c = 0) const { return samples[(size_t(y) * width + x) * channels + c]; }

  /// A sample from anywhere. `outside` is the constant border's value.
  double at(int x, int y, int c, Border border, double outside = 0) const {
    if (border == Border::Constant && (x < 0 || y < 0 || x >= width || y >= height))
      return outside;
    return (*this)(inside(x, width, border), inside(y, height, border), c);
  }

  Raster filled(double value) const {
    return {width, height, channels, std::vector<double>(samples.size(), value)};
  }
};

/// Pixels for each chroma sample, across and down.
struct Sampling {
  int x = 1;
  int y = 1;
};

/// A picture. YUV has its luma in `main`, and both U and V in `chroma`.
struct Planes {
  Raster main;
  Raster chroma;
  Sampling sampling;
};

/// The means of squares of `side`, with the border replicated.
inline Raster binned(const Raster& plane, int side) {
  return Raster::of((plane.width + side - 1) / side, (plane.height + side - 1) / side, 1,
                    [&](int x, int y, int) {
                      double sum = 0;
                      for (int i = 0; i < side * side; ++i)
                        sum += plane.at(side * x + i % side, side * y + i / side, 0, Border::Replicate);
                      return sum / (side * side);
                    });
}

}  // namespace ispd::reference
