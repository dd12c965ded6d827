#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "isp/base/error.h"
#include "isp/base/param.h"

namespace ispd::config {

/// The default chain's own settings, below every file's.
constexpr int kDefaultLayer = -1;
constexpr const char* kDefaultOrigin = "default";
/// Of a change to the running service that has not been saved.
constexpr const char* kLiveOrigin = "live";
/// The layer above every file's.
constexpr int kCommandLineLayer = std::numeric_limits<int>::max();
/// Saved tuning, which may be older than the configuration: a value for what is no longer there is left out.
constexpr int kSavedLayer = kCommandLineLayer - 1;

/// One value, as the user wrote it.
struct Setting {
  std::string key;
  std::string value;
  std::string origin;  ///< "cam.yaml:7", or an option such as "--set".
  int layer = kCommandLineLayer;

  /// Whether the camera may run without it if its key is unknown: it was saved, and is no privacy mask.
  bool mayBeLeftOut() const;
};

/// The unchecked settings of a stage, a source, a sink or a fixed part such as `compute`.
struct Section {
  std::string type;
  std::string name;  ///< Empty unless the user gave one.
  std::string origin;
  std::vector<Setting> settings;
  std::vector<Setting> replacedByLive{};

  const std::string& label() const { return name.empty() ? type : name; }
  const Setting* find(std::string_view key) const;
  /// Takes the place of a setting with the same key, unless that is from a higher layer.
  void set(Setting setting);
  /// As it would be without the live changes.
  Section asSaved() const;

  /// Checks each setting and stores it. Throws InputError, starting with the setting's origin.
  void applyTo(const Params& params) const;
};

/// Runs `action`, and starts the message of an InputError from it with `origin`, if there is one.
template <typename Action>
decltype(auto) withOrigin(std::string_view origin, Action&& action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (origin.empty())
      throw;
    throw InputError("{}: {}", origin, error.what());
  }
}

}  // namespace ispd::config
