#include "daemon/sensors/live_profile.h"

#include <filesystem>

#include "daemon/files/versions.h"
#include "daemon/sensors/unit_data.h"
#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {

namespace fs = std::filesystem;

LiveProfile LiveProfile::read(const std::string& path, const StreamInfo& stream) {
  if (std::error_code ignored; path.empty() || !fs::exists(path, ignored))
    return {};
  LiveProfile live{readProfile(path), readUnitData(path)};
  if (!live.parts.model.empty() && !stream.sensorName.empty() && live.parts.model != stream.sensorName) {
    log::warnOnce("the calibration in {} is of the sensor {}, so it is not used for {}", path,
                  live.parts.model, stream.sensorName);
    return {};
  }
  if (live.unit && !isOfThisMachine(*live.unit, path))
    live.unit.reset();
  return live;
}

void LiveProfile::write(const std::string& path, bool withUnit) const {
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  // What read() has passed over must not come back into use beside the new file.
  if (!unit && fs::exists(unitDataPath(path), ignored))
    moveToNextVersion(unitDataPath(path));
  ProfileFile whole = parts;
  takeUnitData(whole, unit.value_or(ProfileFile{}));
  writeProfileAndUnit(path, whole, withUnit);
}

void LiveProfile::remove(const std::string& path) {
  if (std::error_code ignored; path.empty() || !fs::exists(path, ignored))
    throw InputError("this service has calibrated nothing, so there is nothing to remove");
  moveToNextVersion(unitDataPath(path));
  moveToNextVersion(path);
}

void LiveProfile::layOver(ProfileFile& profile) const {
  if (parts.black)
    profile.black = parts.black;
  // A dark frame alone gives no shot noise.
  if (parts.noise)
    profile.noise = {parts.noise->shot > 0 ? parts.noise->shot : profile.noise.value_or(SensorNoise{}).shot,
                     parts.noise->read};
  if (!parts.ctCurve.empty())
    profile.ctCurve = parts.ctCurve;
  if (!parts.colorMatrices.empty())
    profile.colorMatrices = parts.colorMatrices;
  if (!parts.shading.empty()) {
    profile.shading = parts.shading;
    profile.shadingSize = parts.shadingSize;
  }
  if (unit)
    takeUnitData(profile, *unit);
}

void LiveProfile::take(const ProfileFile& whole, const SensorProfile& found) {
  if (found.blackLevel)
    parts.black = whole.black;
  if (found.noise)
    parts.noise = whole.noise;
  if (!found.ctCurve.empty()) {
    parts.ctCurve = whole.ctCurve;
    parts.colorMatrices = whole.colorMatrices;
  }
  if (!found.shading.empty()) {
    parts.shading = whole.shading;
    parts.shadingSize = whole.shadingSize;
  }
}

std::optional<std::string> newerFileUnder(const LiveProfile& live, const std::string& livePath,
                                          const ProfileFile& profile, const std::string& profilePath) {
  const auto isNewer = [](const std::string& path, const std::string& than) {
    std::error_code ignored;
    return fs::last_write_time(path, ignored) > fs::last_write_time(than, ignored);
  };
  // The profile may be this very calibration, back from the fleet.
  const auto differs = [&](auto part) {
    ProfileFile over, under;
    over.*part = live.parts.*part;
    under.*part = profile.*part;
    return !(over.*part).empty() && !(under.*part).empty() && profileText(over) != profileText(under);
  };
  if (isNewer(profilePath, livePath) &&
      (differs(&ProfileFile::colorMatrices) || differs(&ProfileFile::shading)))
    return profilePath;
  if (live.unit && hasUnitData(profile) && isNewer(unitDataPath(profilePath), unitDataPath(livePath)))
    return unitDataPath(profilePath);
  return std::nullopt;
}

}  // namespace ispd
