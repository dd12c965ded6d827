#include "isp/control/balance.h"

#include <algorithm>
#include <cmath>

namespace ispd {
namespace {

/// The logarithms of red and blue over green, in which a change of light is a shift.
struct Sample {
  float red = 0;
  float blue = 0;
  float weight = 0;
};

}  // namespace

std::optional<Vector3> estimateBalance(const Statistics& statistics, float black) {
  constexpr float kDarkest = 1.0f / 2048;
  constexpr float kLargestLogGain = 2;
  // Grey world first, and then ever closer around the result, which sheds the coloured surfaces.
  constexpr std::array kReaches{100.0f, 0.5f, 0.3f, 0.2f, 0.15f, 0.15f};

  std::array<Sample, std::tuple_size_v<decltype(statistics.totals.zones)>> samples;
  size_t count = 0;
  for (const StatisticsTotals::Zone& zone : statistics.totals.zones) {
    const auto [red, green, blue] = zone.cells > 0 ? zone.mean(black) : Vector3{};
    if (std::min({red, green, blue}) > kDarkest)
      samples[count++] = {std::log(red / green), std::log(blue / green),
                          zone.cells * std::cbrt(red * green * blue)};
  }
  if (count == 0)
    return {};

  Sample grey;
  for (const float reach : kReaches) {
    Sample sum;
    for (size_t i = 0; i < count; ++i) {
      const float red = samples[i].red - grey.red;
      const float blue = samples[i].blue - grey.blue;
      const float spread = 1 + (red * red + blue * blue) / (reach * reach);
      const float weight = samples[i].weight / (spread * spread);
      sum = {sum.red + weight * samples[i].red, sum.blue + weight * samples[i].blue, sum.weight + weight};
    }
    grey = {sum.red / sum.weight, sum.blue / sum.weight};
  }
  const auto gain = [&](float logRatio) {
    return std::exp(std::clamp(-logRatio, -kLargestLogGain, kLargestLogGain));
  };
  return Vector3{gain(grey.red), 1, gain(grey.blue)};
}

}  // namespace ispd
