// The light on the scene, in lux. Like any reflected-light meter, it compares the mean level for each unit of
// exposure with that of a reference picture, and so takes the scene to reflect as much as that one did.

#include <algorithm>
#include <memory>
#include <utility>

#include "isp/control/algorithm.h"

namespace ispd {
namespace {

/// Green's mean level and the light's colour, with no zone counting for much more than most do.
std::pair<float, float> ambientLevelAndColor(const Statistics& statistics, float black, float range) {
  const auto levelOf = [&](const kernel::Zone& zone) {
    return (zone.cells * zoneMean(zone, black)[1] / range + zone.clipped_cells) /
           (zone.cells + zone.clipped_cells);
  };
  std::array<float, size_t{kZones.width} * kZones.height> levels{};
  size_t measured = 0;
  for (const kernel::Zone& zone : statistics.totals.zones) {
    if (zone.cells + zone.clipped_cells > 0)
      levels[measured++] = levelOf(zone);
  }
  const auto quartile = levels.begin() + measured * 3 / 4;
  std::nth_element(levels.begin(), quartile, levels.begin() + measured);
  const float most = 4 * std::max(*quartile, 0.0f);

  float sum = 0;
  float green = 0;
  float others = 0;
  for (const kernel::Zone& zone : statistics.totals.zones) {
    if (zone.cells + zone.clipped_cells == 0)
      continue;
    const float level = levelOf(zone);
    const float share = level > most ? most / level : 1;
    const Vector3 mean = zoneMean(zone, black);
    sum += share * level;
    green += share * mean[1];
    others += share * (mean[0] + mean[2]) / 2;
  }
  return {sum > 0 ? sum / measured : 0, green > 0 && others > 0 ? others / green : 0};
}

class Lux final : public Algorithm {
public:
  void prepare(const ControlContext& context, FrameControls& frame) override {
    if (!context.statistics || context.statistics->taken.exposureMs <= 0 || !context.input.isRaw()) {
      frame.lux = 0;
      frame.ambient = {.infrared = frame.ambient.infrared};
      return;
    }
    const float range = frame.white - frame.black;
    float sum = 0;
    float cells = 0;
    for (const kernel::Zone& zone : context.statistics->totals.zones) {
      sum += zone.cells * zoneMean(zone, frame.black)[1] / range + zone.clipped_cells;
      cells += zone.cells + zone.clipped_cells;
    }
    // A small sensor behind a lens of about f/2.
    constexpr LuxReference kTypical{.lux = 800, .exposureMs = 20, .gain = 1, .level = 0.2f};
    const LuxReference reference = context.sensor.luxReference.value_or(kTypical);
    const float level = std::max(sum, 0.0f) / std::max(cells, 1.0f);
    const float fullScale = reference.lux / reference.level * (reference.exposureMs * reference.gain) /
                            context.statistics->taken.exposure();
    const float lux = level * fullScale;
    // Small changes are noise or flicker.
    frame.lux = lux < 1.5f * frame.lux && frame.lux < 1.5f * lux ? ease(frame.lux, lux) : lux;

    // Of the black level: a count of ten bits.
    constexpr float kLevelError = 1e-3f;
    const auto [ambient, color] = ambientLevelAndColor(*context.statistics, frame.black, range);
    frame.ambient = {.lux = ambient * fullScale,
                     .error = kLevelError * context.statistics->shadowSlope * fullScale,
                     .redAndBlue = context.input.pixel.model == ColorModel::Bayer ? color : 0,
                     .infrared = frame.ambient.infrared,
                     .clipped = 2.0f * context.statistics->cells() < cells};
  }
};

}  // namespace

std::unique_ptr<Algorithm> makeLux() {
  return std::make_unique<Lux>();
}

}  // namespace ispd
