#include "isp/control/balance.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace ispd {
namespace {

/// The logarithms of red and blue over green, in which a change of light is a shift.
struct Sample {
  float red = 0;
  float blue = 0;
  float weight = 0;
};

constexpr float kLargestLogGain = 2;

float bell(float squaredDistance, float reach) {
  const float spread = 1 + squaredDistance / (reach * reach);
  return 1 / (spread * spread);
}

/// 1 inside the band where sensors see grey under common lights, from data that is balanced already to the
/// greenest raw, and falling outside it.
float plausibility(const Sample& sample) {
  const float magenta = sample.red + sample.blue;
  const float across = std::max({0.0f, -1.5f - magenta, magenta - 0.1f});
  const float along = std::max(0.0f, std::abs(sample.red - sample.blue) - 0.7f);
  return bell(across * across + along * along, 0.2f);
}

/// A colour counts by the square root of its area, so that one large surface cannot outvote the scene.
void discountLargeSurfaces(std::span<Sample> samples) {
  constexpr int kSide = 48;
  constexpr float kStep = 0.1f;
  std::array<uint16_t, size_t{kSide} * kSide> counts{};
  const auto countOf = [&](const Sample& sample) -> uint16_t& {
    const auto index = [](float value) {
      return std::clamp(static_cast<int>(value / kStep + 0.5f * kSide), 0, kSide - 1);
    };
    return counts[index(sample.red) * kSide + index(sample.blue)];
  };
  for (const Sample& sample : samples)
    ++countOf(sample);
  for (Sample& sample : samples)
    sample.weight /= std::sqrt(static_cast<float>(countOf(sample)));
}

/// The weighted mean first, and then ever closer around the result, which sheds the coloured surfaces.
Sample findGrey(std::span<const Sample> samples) {
  Sample grey;
  for (const float reach : {100.0f, 0.5f, 0.3f, 0.2f, 0.15f, 0.15f, 0.15f}) {
    Sample sum;
    for (const Sample& sample : samples) {
      const float red = sample.red - grey.red;
      const float blue = sample.blue - grey.blue;
      const float weight = sample.weight * bell(red * red + blue * blue, reach);
      sum = {sum.red + weight * sample.red, sum.blue + weight * sample.blue, sum.weight + weight};
    }
    grey = {sum.red / sum.weight, sum.blue / sum.weight};
  }
  return grey;
}

}  // namespace

std::optional<Vector3> estimateBalance(const Statistics& statistics, float black) {
  constexpr float kDarkest = 1.0f / 2048;
  std::array<Sample, std::tuple_size_v<decltype(statistics.totals.zones)>> storage;
  size_t count = 0;
  for (const StatisticsTotals::Zone& zone : statistics.totals.zones) {
    const auto [red, green, blue] = zone.cells > 0 ? zone.mean(black) : Vector3{};
    if (std::min({red, green, blue}) <= kDarkest)
      continue;
    // A surface that is bright in all three channels is likely to be white.
    const float brightness = std::cbrt(red * green * blue);
    Sample& sample = storage[count++] = {std::log(red / green), std::log(blue / green)};
    sample.weight = zone.cells * brightness * brightness * plausibility(sample);
  }
  if (count == 0)
    return {};

  const std::span samples(storage.data(), count);
  discountLargeSurfaces(samples);
  const Sample grey = findGrey(samples);
  const auto gain = [](float logRatio) {
    return std::exp(std::clamp(-logRatio, -kLargestLogGain, kLargestLogGain));
  };
  return Vector3{gain(grey.red), 1, gain(grey.blue)};
}

}  // namespace ispd
