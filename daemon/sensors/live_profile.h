#pragma once

#include <optional>
#include <string>

#include "daemon/base/stream_info.h"
#include "daemon/sensors/profile_file.h"

namespace ispd {

/// What a running service has calibrated. It cannot write to the configuration's profile, so this lies over
/// that. It holds only the parts that were measured, and the others still follow the configuration.
struct LiveProfile {
  /// Its `model` is the sensor that it was measured on.
  ProfileFile parts;
  std::optional<ProfileFile> unit;

  /// Empty if there is no such file, or if that is of another sensor than the stream's. Throws InputError.
  static LiveProfile read(const std::string& path, const StreamInfo& stream);
  void write(const std::string& path, bool withUnit) const;
  /// Keeps the files as numbered versions. Throws InputError if there are none.
  static void remove(const std::string& path);

  void layOver(ProfileFile& profile) const;
  /// Takes from a whole profile the parts to which `found` has added.
  void take(const ProfileFile& whole, const SensorProfile& found);
};

/// The profile or its unit's file, if that has changed since the calibration that hides its colours, shading
/// or hot pixels.
std::optional<std::string> newerFileUnder(const LiveProfile& live, const std::string& livePath,
                                          const ProfileFile& profile, const std::string& profilePath);

}  // namespace ispd
