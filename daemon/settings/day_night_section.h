#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/config/section.h"
#include "daemon/devices/gpio/night_hardware.h"
#include "isp/control/day_night.h"

namespace ispd {

struct SectionState;

/// The `day_night` section.
struct DayNightSection {
  /// What night changes is keyed "night.section.param".
  static constexpr std::string_view kNightPrefix = "night.";

  DayNightSettings switching;
  NightWiring wiring;
  std::map<std::string, std::string> night;

  /// The defaults, and an empty value for each of that section's night keys.
  static DayNightSection blankFor(const config::Section& section);
  /// Throws InputError, with the origin of what is wrong.
  static DayNightSection from(const config::Section& section);
  Params params();
};

/// What night lays over a configuration with these sections: a grey picture with no matrix, and then the
/// user's own, in the order in which they apply. With `someStagesOnly`, a file's setting may be for a stage
/// that is left out. Throws InputError for what cannot change at dusk.
std::vector<config::Setting> nightSettings(const config::Section& dayNight,
                                           const std::vector<SectionState>& sections, bool someStagesOnly);

}  // namespace ispd
