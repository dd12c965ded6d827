#include "daemon/sensors/unit_data.h"

#include <filesystem>
#include <fstream>

#include "daemon/files/output_file.h"
#include "daemon/files/paths.h"
#include "daemon/files/versions.h"
#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {

std::string unitDataPath(const std::string& profilePath) {
  std::filesystem::path path(profilePath);
  return path.replace_extension(".unit" + path.extension().string());
}

std::optional<ProfileFile> readUnitData(const std::string& profilePath) {
  const std::string path = unitDataPath(profilePath);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored))
    return std::nullopt;
  const config::Element document = config::readDocument(path);
  ProfileFile unit = parseProfile(document);
  for (const config::Element& entry : document.children) {
    if (entry.key != "version" && entry.key != "machine" && entry.key != "hot_pixels" &&
        entry.key != "column_offsets")
      throw InputError("{}: '{}' is not one unit's; move it to {}", entry.origin, entry.key, profilePath);
  }
  return unit;
}

bool hasUnitData(const ProfileFile& profile) {
  return !profile.hotPixels.empty() || !profile.columnOffsets.levels.empty();
}

void takeUnitData(ProfileFile& profile, const ProfileFile& from) {
  profile.hotPixels = from.hotPixels;
  profile.hotPixelsSize = from.hotPixelsSize;
  profile.columnOffsets = from.columnOffsets;
  profile.machine = from.machine;
}

std::string thisMachine() {
  // Cameras are often made from one disk image, and then share its machine-id.
  for (const char* source : {"/sys/firmware/devicetree/base/serial-number", "/etc/machine-id"}) {
    std::string identity;
    if (!(std::ifstream(source) >> identity))
      continue;
    // Neither is meant to be given away, so this is an FNV-1a hash.
    uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : "ispd" + identity)
      hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
    return fmt::format("{:016x}", hash);
  }
  return {};
}

bool isOfThisMachine(const ProfileFile& unit, const std::string& profilePath) {
  if (const std::string own = thisMachine(); unit.machine.empty() || own.empty() || unit.machine == own)
    return true;
  log::warnOnce(
      "the hot pixels and column offsets in {} were measured on another machine, so they are not used; "
      "calibrate a dark frame here, or if the camera has moved with them, delete the file's 'machine' line",
      unitDataPath(profilePath));
  return false;
}

std::optional<std::string> writeProfileAndUnit(const std::string& path, ProfileFile profile, bool measured) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  // A pipe or a device has no place beside it.
  if (namesDescriptor(path) || fs::is_other(path, ignored)) {
    writeProfile(path, profile);
    return std::nullopt;
  }
  ProfileFile unit;
  takeUnitData(unit, profile);
  takeUnitData(profile, {});
  const std::string unitPath = unitDataPath(path);
  const bool isNew = !fs::exists(unitPath, ignored);
  if (!measured && !(isNew && hasUnitData(unit))) {
    writeProfile(path, profile);
    return std::nullopt;
  }

  // Both are on the disk before either is replaced, so that a full disk leaves them as they were.
  OutputFile modelFile(path);
  modelFile.write(profileText(profile));
  modelFile.sync();
  OutputFile unitFile(unitPath);
  if (isNew)
    unitFile.takeAccessFrom(path);
  unitFile.write(
      profileText(unit, "One camera's own flaws, for the ispd profile beside it. Do not copy it to others."));
  unitFile.sync();
  copyToNextVersion(path);
  copyToNextVersion(unitPath);
  unitFile.commit();
  modelFile.commit();
  return unitPath;
}

}  // namespace ispd
