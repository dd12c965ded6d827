#include "daemon/settings/day_night_section.h"

#include <algorithm>

#include "daemon/settings/setup.h"

namespace ispd {
namespace {

std::vector<config::Setting> greyWithNoMatrix(const std::vector<SectionState>& sections) {
  std::vector<config::Setting> settings;
  for (const SectionState& section : sections) {
    // One of two unnamed stages of a type has no address.
    const bool addressed = section.name == section.type
                               ? std::ranges::count(sections, section.type, &SectionState::type) == 1
                               : !section.name.starts_with(section.type + "_");
    if (section.kind != "stage" || !addressed)
      continue;
    if (section.type == "color_matrix")
      settings.push_back({section.name + ".matrix", "[1, 0, 0, 0, 1, 0, 0, 0, 1]", "night"});
    if (section.type == "tone")
      settings.push_back({section.name + ".saturation", "0", "night"});
  }
  return settings;
}

}  // namespace

DayNightSection DayNightSection::blankFor(const config::Section& section) {
  DayNightSection made;
  for (const config::Setting& setting : section.settings) {
    if (setting.key.starts_with(kNightPrefix))
      made.night[setting.key];
  }
  return made;
}

DayNightSection DayNightSection::from(const config::Section& section) {
  DayNightSection made = blankFor(section);
  section.applyTo(made.params());
  // The setting that came last is the likeliest cause.
  const auto blaming = [&](std::string_view suffix, const auto& check) {
    const auto last = std::find_if(section.settings.rbegin(), section.settings.rend(),
                                   [&](const config::Setting& own) { return own.key.ends_with(suffix); });
    if (last != section.settings.rend())
      config::withOrigin(last->origin + ": day_night", check);
  };
  blaming("_lux", [&] { made.switching.validate(); });
  blaming("_gpio", [&] { made.wiring.validate(); });
  return made;
}

Params DayNightSection::params() {
  Params all = switching.params();
  std::ranges::move(wiring.params(), std::back_inserter(all));
  for (auto& [key, value] : night)
    all.emplace_back(key, &value, "What this setting is at night.");
  return all;
}

std::vector<config::Setting> nightSettings(const config::Section& dayNight,
                                           const std::vector<SectionState>& sections, bool someStagesOnly) {
  std::vector<config::Setting> settings = greyWithNoMatrix(sections);
  // What a live change replaces is laid down first, for the view of the saved settings.
  std::vector<config::Setting> own = dayNight.replacedByLive;
  own.insert(own.end(), dayNight.settings.begin(), dayNight.settings.end());
  for (const config::Setting& setting : own) {
    if (!setting.key.starts_with(DayNightSection::kNightPrefix))
      continue;
    const std::string key = setting.key.substr(DayNightSection::kNightPrefix.size());
    const SectionState* section = findSection(sections, key.substr(0, key.find('.')));
    // Saved tuning may be older than the chain.
    if (!section && (setting.layer == config::kSavedLayer ||
                     (someStagesOnly && setting.layer != config::kCommandLineLayer)))
      continue;
    if (section && section->kind != "stage" && section->type != "exposure" && section->type != "focus" &&
        section->type != "motion")
      throw InputError("{}: night cannot change {}, but only stages, exposure, focus and motion",
                       setting.origin, key);
    settings.push_back({key, setting.value, setting.origin});
  }
  return settings;
}

}  // namespace ispd
