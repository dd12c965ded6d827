#pragma once

#include <optional>
#include <string>

#include "daemon/sensors/profile_file.h"

/// Hot pixels and column offsets belong to one unit, and the rest of a profile to every camera of its model.
/// They are therefore kept in a file beside the profile, which names the machine that they were measured on.
namespace ispd {

/// For sensor.yaml, sensor.unit.yaml.
std::string unitDataPath(const std::string& profilePath);
/// Of the file beside a profile, if there is one. Throws InputError.
std::optional<ProfileFile> readUnitData(const std::string& profilePath);

bool hasUnitData(const ProfileFile& profile);
/// Replaces all of a profile's, also where `from` has none.
void takeUnitData(ProfileFile& profile, const ProfileFile& from);

/// A word for this machine, which a copy of its disk does not share if the board has a serial number. Empty
/// if nothing tells it from others.
std::string thisMachine();
/// Whether the unit data that came with a profile may be this machine's. Warns if not.
bool isOfThisMachine(const ProfileFile& unit, const std::string& profilePath);

/// As writeProfile(), but unit data go beside it: if they were just `measured`, or if a profile that held
/// them has no such file yet. Returns that file if it was written.
std::optional<std::string> writeProfileAndUnit(const std::string& path, ProfileFile profile, bool measured);

}  // namespace ispd
