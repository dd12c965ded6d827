#include "daemon/sources/simulated/defocus.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ispd::simulated {
namespace {

/// A box with a fractional sample at each end, so that it can have any variance.
class ExtendedBox {
public:
  explicit ExtendedBox(float variance) : radius_(static_cast<int>((std::sqrt(12 * variance + 1) - 1) / 2)) {
    const auto r = static_cast<float>(radius_);
    end_ = (2 * r + 1) * (r * (r + 1) - 3 * variance) / (6 * (variance - (r + 1) * (r + 1)));
  }

  /// Filters `count` samples that lie `step` apart.
  void apply(float* samples, int count, ptrdiff_t step) {
    const int border = radius_ + 1;
    line_.resize(count + 2 * border);
    for (int i = 0; i < std::ssize(line_); ++i)
      line_[i] = samples[std::clamp(i - border, 0, count - 1) * step];
    const float scale = 1 / (static_cast<float>(2 * radius_ + 1) + 2 * end_);
    double sum = 0;
    for (int i = 1; i < 2 * border; ++i)
      sum += line_[i];
    for (int i = 0; i < count; ++i) {
      const float last = line_[i + 2 * border];
      samples[i * step] = std::max(static_cast<float>(sum) + end_ * (line_[i] + last), 0.0f) * scale;
      sum += last - static_cast<double>(line_[i + 1]);
    }
  }

private:
  int radius_;
  float end_;
  std::vector<float> line_;
};

}  // namespace

void defocus(std::span<float> plane, Size size, float sigma) {
  constexpr int kPasses = 2;
  ExtendedBox box(sigma * sigma / kPasses);
  for (int pass = 0; pass < kPasses; ++pass) {
    for (ptrdiff_t y = 0; y < size.height; ++y)
      box.apply(&plane[y * size.width], size.width, 1);
    for (int x = 0; x < size.width; ++x)
      box.apply(&plane[x], size.height, size.width);
  }
}

}  // namespace ispd::simulated
