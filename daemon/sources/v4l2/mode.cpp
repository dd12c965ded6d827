#include "daemon/sources/v4l2/mode.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace ispd::v4l2 {
namespace {

constexpr Size kUsualSize{1920, 1080};

double distance(Size a, Size b) {
  return std::abs(std::log(1.0 * a.width / b.width)) + std::abs(std::log(1.0 * a.height / b.height));
}

/// Lower is better, and earlier members count for more.
auto costOf(const Mode& mode, const Wish& wish) {
  const PixelFormat& pixel = *mode.pixel;
  // With no rate asked for, 25 passes for 30.
  const double enoughFps = wish.fps ? wish.fps->value() * 0.99 : kUsualRate.value() * 5 / 6;
  const double missingFps = mode.highestFps > 0 ? std::max(0.0, enoughFps - mode.highestFps) : 0;
  // Eight raw bits band in the shadows; more than ten cost bandwidth, and often rate.
  const int depth = pixel.bits < 10 ? 16 : pixel.bits - 10;
  return std::tuple{wish.size.empty() ? 0 : distance(mode.size, wish.size),
                    wish.pixel && pixel != *wish.pixel,
                    rankOf(pixel.model),
                    missingFps,
                    mode.takesOtherSizes ? 0 : distance(mode.size, kUsualSize),
                    depth,
                    pixel.rowBytes(mode.size.width)};
}

}  // namespace

bool isSameLayout(const PixelFormat& a, const PixelFormat& b) {
  return a == b || (a.model == ColorModel::Bayer && b.model == ColorModel::Bayer && a.bits == b.bits &&
                    a.packing == b.packing);
}

int rankOf(ColorModel model) {
  constexpr std::array kBestFirst{ColorModel::Bayer, ColorModel::Yuv, ColorModel::Rgb, ColorModel::Mono};
  return static_cast<int>(std::ranges::find(kBestFirst, model) - kBestFirst.begin());
}

std::optional<Mode> chooseMode(const std::vector<Mode>& modes, const Wish& wish) {
  std::optional<Mode> best;
  for (Mode mode : modes) {
    if (wish.pixel && !isSameLayout(*mode.pixel, *wish.pixel))
      continue;
    if (mode.takesOtherSizes && !wish.size.empty())
      mode.size = wish.size;
    if (!best || costOf(mode, wish) < costOf(*best, wish))
      best = mode;
  }
  return best;
}

}  // namespace ispd::v4l2
