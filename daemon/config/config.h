#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/config/section.h"
#include "isp/stages/registry.h"

namespace ispd::config {

/// What the user asked for, layer upon layer. Only its structure has been checked.
struct Config {
  Section compute{.type = "compute"};
  Section exposure{.type = "exposure"};
  Section focus{.type = "focus"};
  Section dayNight{.type = "day_night"};
  Section motion{.type = "motion"};
  Section privacy{.type = "privacy"};
  Section source{.name = "source"};            ///< Its type is empty if there is none.
  std::optional<std::vector<Section>> stages;  ///< Without it, the default chain.
  std::vector<Section> sinks;
  std::optional<Setting> sensor;  ///< A name or a file.
  std::string liveProfile;  ///< Where a service keeps what it calibrates itself. Empty for other commands.
  std::string savedTuning;  ///< The file that saved values or masks would come from, if any would.
  std::vector<std::string> files;  ///< Those that were read.

  /// What --stages lists.
  std::optional<std::vector<std::string>> chosenStages;
  /// Keyed "section.param". They wait for chain(), since the default chain depends on the input.
  std::vector<Setting> stageSettings;

  /// The sections that are always there, each under its label.
  std::vector<Section*> fixedSections() {
    return {&compute, &exposure, &focus, &dayNight, &motion, &privacy, &source};
  }

  /// `files`, and the saved tuning's.
  std::vector<std::string> filesWithTuning() const;

  /// Whether a stage or a sink has this name. It keeps that address even if a later release has such a
  /// section.
  bool hasPartNamed(const std::string& name) const;

  /// Takes a setting keyed "section.param". Throws InputError if there can be no such section.
  void set(const Setting& setting);

  /// The stages with all their settings, disabled ones included. Throws InputError for a setting whose
  /// stage is not there.
  std::vector<Section> chain(const std::vector<DefaultStage>& defaults) const;
};

}  // namespace ispd::config
