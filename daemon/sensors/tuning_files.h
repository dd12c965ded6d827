#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/sensors/profile_file.h"

namespace ispd {

struct Tuning {
  ProfileFile profile;
  /// The algorithms of which nothing was taken.
  std::vector<std::string> unused;
};

/// Reads a Raspberry Pi tuning JSON or a libcamera tuning YAML. Returns nothing if the document is neither,
/// and throws InputError if a part that would be used is broken.
std::optional<Tuning> importTuning(const config::Element& document);

}  // namespace ispd
