#pragma once

#include <map>

#include "daemon/settings/day_night_section.h"
#include "daemon/settings/job.h"
#include "isp/control/focus.h"
#include "isp/pipeline/graph.h"

namespace ispd {

/// A section of the configuration with the present value of every parameter, `enabled` included.
struct SectionState {
  struct Value {
    /// Bound to `holder`, which is a copy: setting it changes nothing.
    Param param;
    std::string origin;  ///< "default", "cam.yaml:7", "saved in FILE:LINE", "--set" or "live".
    bool needsRestart = false;
    /// For a live change, what a revert would bring back.
    std::optional<config::Setting> saved{};
  };

  std::string name;  ///< Its address in `set`.
  std::string type;
  std::string kind;  ///< "stage", "sink", "source" or "section".
  std::vector<Value> values;
  std::shared_ptr<void> holder;

  const Value* find(std::string_view param) const;
};

/// The section of that name, or else the only stage or sink of that type, or else null.
const SectionState* findSection(const std::vector<SectionState>& sections, std::string_view address);

/// For "section.param". Null if there is none.
const SectionState::Value* findValue(const std::vector<SectionState>& sections, std::string_view key);
/// Throws InputError for a bad value, but the values need not suit each other or the input's size.
std::vector<SectionState> statesOf(const config::Config& config, const FrameFormat& input);

/// All that kernels and buffers are built around. Setups of one topology differ only in live values.
struct Topology {
  /// A stage that runs, or the motion estimator.
  struct Node {
    std::string name;
    std::string type;
    std::map<std::string, std::string> rebuildValues;

    bool operator==(const Node&) const = default;
  };

  FrameFormat input;
  std::string sensorName;
  int sensorVersion = 0;  ///< Goes up whenever the profile's file is read again.
  std::vector<Node> nodes;
  /// A live value that becomes "auto" can add a pass that measures.
  std::vector<std::string> passes;
  /// It can also change what a pass is compiled with, as `nlm.h` does the patch for chroma.
  std::vector<Defines> constants;
  LensFiles lenses;

  bool operator==(const Topology&) const = default;
};

/// The `focus` section. Throws InputError.
FocusSettings makeFocusSettings(const config::Section& section);

/// Settings that the service lays over the user's for a time. Their kernels are compiled beforehand.
struct Preset {
  std::string name;
  std::vector<config::Setting> settings;  ///< Keyed "section.param".
};

/// A configuration that has been checked against a stream.
struct Setup {
  config::Config config;
  StreamInfo stream;  ///< With the sensor's profile as the chain uses it.
  std::vector<SectionState> sections;
  ExposureSettings exposure;
  FocusSettings focus;
  DayNightSection dayNight;
  Polygons masks;
  PictureInfo picture;
  /// Every stage's values without the live changes, which a View::Saved is built around.
  std::vector<std::string> savedValues;
  Topology topology;
  bool onDemand = true;
  /// For load shedding, each cheaper than the one before. Empty if `compute.shed_load` is off.
  std::vector<Preset> presets;
  /// The same with what night changes. Null if it is always day, and in the setup of a preset.
  std::shared_ptr<const Setup> night;

  /// These throw InputError. Only make() reads the sensor's files, and a lens's again.
  static Setup make(const config::Config& config, StreamInfo stream, int sensorVersion = 0);
  Setup with(const config::Config& other) const;
  Setup with(const Preset& preset) const;

  PlannedChain plan() const;
  const SectionState::Value* value(std::string_view key) const { return findValue(sections, key); }
  /// The keys and sections that differ from `running`, and that only a restart can change.
  std::vector<std::string> restartsFrom(const Setup& running) const;
  /// The plan must be of this topology.
  void applyLiveValues(const Plan& plan) const;

private:
  Setup withoutNight(const config::Config& other) const;
};

}  // namespace ispd
