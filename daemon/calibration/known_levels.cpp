#include "daemon/calibration/known_levels.h"

#include <algorithm>

#include "daemon/settings/factory.h"
#include "isp/base/text.h"
#include "isp/pipeline/plan.h"

namespace ispd {
namespace {

/// Takes black_level's `level` or `white`, which are in counts, and passes over its other settings.
void applyLevel(const config::Setting& setting, int bits, SensorProfile& profile) {
  if ((setting.key != "level" && setting.key != "white") || lowercase(setting.value) == "auto")
    return;
  const std::vector<double> counts = parseNumbers(setting.value);
  const auto at = [&](size_t place) {
    return static_cast<float>(counts[place % counts.size()] / ((1 << bits) - 1));
  };
  if (setting.key == "level")
    profile.blackLevel = {at(0), at(1), at(2), at(3)};
  else
    profile.whiteLevel = at(0);
}

}  // namespace

SensorProfile applyLevels(const config::Config& config, const FrameFormat& format, SensorProfile& known) {
  const std::vector<config::Section> stages = config.chain(defaultStages(format));
  // Building the chain validates the stages' settings.
  config::makeChain(stages);
  const auto stage = std::ranges::find(stages, "black_level", &config::Section::type);
  SensorProfile stated;
  if (stage == stages.end() || !format.isRaw())
    return stated;
  // Planning checks the levels against the frame's depth.
  const Plan checked(format, known, config::makeChain({*stage}));

  for (const config::Setting& setting : stage->settings) {
    applyLevel(setting, format.pixel.bits, known);
    if (setting.layer == config::kCommandLineLayer)
      applyLevel(setting, format.pixel.bits, stated);
  }
  return stated;
}

}  // namespace ispd
