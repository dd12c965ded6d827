#include "daemon/settings/privacy.h"

#include <algorithm>

#include "isp/base/text.h"

namespace ispd {

Params PrivacySettings::params() {
  return {
      {"masks", &masks,
       "What no output may show: polygons of [x, y] corners, as shares of the picture as it is captured."},
      {"drawn_at", &drawnAt,
       "The capture size that the masks were drawn at. At any other there is no picture. Auto takes any."}};
}

PrivacySettings PrivacySettings::of(const config::Section& section) {
  PrivacySettings settings;
  section.applyTo(settings.params());
  return settings;
}

void checkMasksFit(const config::Section& privacy, const StreamInfo& stream) {
  const auto [masks, drawnAt] = PrivacySettings::of(privacy);
  const config::Setting* stated = privacy.find("drawn_at");
  if (!stated || masks.empty() || drawnAt.empty() || stream.isStandIn || drawnAt == stream.format.size)
    return;
  throw InputError(
      "{}: the privacy masks were drawn at {}, and at {} they may cover other things; capture at that size, "
      "or set privacy.drawn_at=auto and check them",
      stated->origin, toString(drawnAt), toString(stream.format.size));
}

void takeSavedMasks(config::Config& config, const SavedTuning& saved) {
  config.savedTuning = saved.path();
  for (const config::Setting& setting : saved.read()) {
    if (!setting.mayBeLeftOut())
      config.set(setting);
  }
}

Polygons masksOver(const config::Section& privacy, const Polygons& blanked) {
  return unionOf(PrivacySettings::of(privacy).masks, blanked);
}

SavedTuning::Settings masksToKeep(const SavedTuning::Settings& saved, const config::Config& files) {
  const auto savedMasks = std::ranges::find(saved, "privacy.masks", &config::Setting::key);
  if (savedMasks == saved.end())
    return {};
  const Polygons configured = PrivacySettings::of(files.privacy).masks;
  const Polygons masks = unionOf(configured, parsePolygons(savedMasks->value));
  if (masks == configured)
    return {};
  SavedTuning::Settings kept{*savedMasks};
  kept.front().value = toString(masks);
  std::ranges::copy_if(saved, std::back_inserter(kept),
                       [](const config::Setting& setting) { return setting.key == "privacy.drawn_at"; });
  return kept;
}

std::vector<config::Setting> withDrawingSize(std::vector<config::Setting> change, const StreamInfo& stream) {
  const auto has = [&](const char* key) {
    return std::ranges::count(change, key, &config::Setting::key) > 0;
  };
  if (has("privacy.masks") && !has("privacy.drawn_at") && !stream.isStandIn)
    change.push_back({"privacy.drawn_at", toString(stream.format.size)});
  return change;
}

}  // namespace ispd
