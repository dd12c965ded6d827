#include "tests/reference/spatial.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ispd::reference {
namespace {

double patchDistance(const Raster& plane, int left, int top, int dx, int dy, int patch) {
  double sum = 0;
  for (int row = top; row < top + patch; ++row) {
    for (int column = left; column < left + patch; ++column) {
      for (int c = 0; c < plane.channels; ++c)
        sum += std::pow(plane(column + dx, row + dy, c) - plane(column, row, c), 2);
    }
  }
  return sum / (patch * patch * plane.channels);
}

}  // namespace

Raster nlm(const Raster& plane, const Raster& variance, const Nlm& settings) {
  const int radius = settings.search / 2;
  const int margin = radius + settings.patch / 2;
  const double falloff = settings.falloff.value_or(std::sqrt(1.2) * radius);
  const Raster padded = Raster::of(
      plane.width + 2 * margin, plane.height + 2 * margin, plane.channels, [&](int x, int y, int c) {
        return plane.at(x - margin, y - margin, c, settings.border, plane.channels == 2 ? kNeutral : 0);
      });

  // A patch of an even size is centred on the pixel's 2x2.
  const auto corner = [&](int at) {
    return margin + (settings.patch % 2 ? at : at & ~1) - (settings.patch - 1) / 2;
  };
  return plane.like([&](int x, int y, int c) {
    const double h = settings.h.value_or(std::sqrt(1.6 * variance(x, y)));
    double sum = 0;
    double weights = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        const double distance = patchDistance(padded, corner(x), corner(y), dx, dy, settings.patch);
        const double weight = std::exp(-std::max(distance - 2 * variance(x, y), 0.0) / (h * h) -
                                       (dx * dx + dy * dy) / (falloff * falloff));
        sum += weight * padded(x + margin + dx, y + margin + dy, c);
        weights += weight;
      }
    }
    return sum / weights;
  });
}

Raster coarseChroma(const Raster& chroma, const Raster& luma, const Raster& reach) {
  return chroma.like([&](int x, int y, int c) {
    double sum = 0;
    double weights = 0;
    for (int dy = -12; dy <= 12; dy += 4) {
      for (int dx = -12; dx <= 12; dx += 4) {
        if ((dx + dy) % 8 != 0)
          continue;
        const auto difference = [&](const Raster& plane, int channel) {
          return plane.at(x + dx, y + dy, channel, Border::Reflect101) - plane(x, y, channel);
        };
        const double distance = std::hypot(difference(chroma, 0), difference(chroma, 1), difference(luma, 0));
        const double weight = std::pow(std::max(1 - distance * distance / reach(x, y), 0.0), 2);
        sum += weight * chroma.at(x + dx, y + dy, c, Border::Reflect101);
        weights += weight;
      }
    }
    return sum / weights;
  });
}

Raster fadedIn(const Raster& plane, const Raster& filtered, const Raster& variance, double threshold) {
  return plane.like([&](int x, int y, int c) {
    const double mean =
        (variance.at(x & ~3, y, 0, Border::Replicate) + variance.at((x & ~3) + 2, y, 0, Border::Replicate)) /
        2;
    return std::lerp(plane(x, y, c), filtered(x, y, c),
                     std::clamp(mean / (threshold * threshold) - 1, 0.0, 1.0));
  });
}

Raster sharpen(const Raster& plane, double amount, double threshold, double overshoot) {
  constexpr std::array kBinomial{0.25, 0.5, 0.25};
  return plane.like([&](int x, int y, int c) {
    const double centre = plane(x, y, c);
    double blurred = 0;
    double darkest = centre;
    double brightest = centre;
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column) {
        const double value = plane.at(x + column - 1, y + row - 1, c, Border::Reflect101);
        blurred += kBinomial[row] * kBinomial[column] * value;
        darkest = std::min(darkest, value);
        brightest = std::max(brightest, value);
      }
    }
    const double detail =
        std::copysign(std::max(std::abs(centre - blurred) - threshold, 0.0), centre - blurred);
    return std::clamp(std::clamp(centre + amount * detail, darkest - overshoot, brightest + overshoot), 0.0,
                      1.0);
  });
}

}  // namespace ispd::reference
