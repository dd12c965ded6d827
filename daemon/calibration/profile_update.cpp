#include "daemon/calibration/profile_update.h"

#include <cmath>

#include "daemon/sensors/lookup.h"
#include "isp/base/text.h"
#include "isp/control/grey_locus.h"

namespace ispd {
namespace {

/// A first chart is of one light, and would hide what the installed tuning knows of all the others. That is
/// kept if the chart's grey lies on its curve, as it does unless the module has other filters.
void keepInstalledColors(ProfileFile& file, calibration::Calibration& result, const StreamInfo& stream) {
  const SensorProfile& found = result.found;
  if (found.ctCurve.empty() || !file.ctCurve.empty() || !file.colorMatrices.empty())
    return;
  const ProfileFile installed = installedTuningFor(file, stream);
  if (installed.ctCurve.empty())
    return;
  const auto& [kelvin, point] = found.ctCurve.entries.front();
  const Chroma grey{std::log(point.red), std::log(point.blue)};
  const GreyLocus locus(installed.ctCurve);
  constexpr float kMostMireds = 30;
  const bool isOnCurve = (locus.nearest(grey) - grey).length() <= 0.01f;
  if (!isOnCurve || std::abs(1e6f / locus.kelvin(grey) - 1e6f / kelvin) > kMostMireds) {
    result.warnings.push_back(fmt::format(
        "the installed tuning {}, so its colours for other lights are no longer used; repeat the chart in "
        "each light that the camera will see",
        isOnCurve ? fmt::format("puts this light at {:.0f} K", locus.kelvin(grey)) : "knows no such grey"));
    return;
  }
  file.ctCurve = installed.ctCurve;
  file.colorMatrices = installed.colorMatrices;
}

}  // namespace

void addToProfile(ProfileFile& file, calibration::Calibration& result, const StreamInfo& stream) {
  const FrameFormat& format = stream.format;
  const SensorProfile& found = result.found;
  const int bits = format.pixel.bits;
  const float scale = static_cast<float>(((1 << bits) - 1) << (16 - bits));
  if (found.blackLevel) {
    std::array<float, 4>& black = file.black.emplace();
    for (int place = 0; place < 4; ++place)
      black[ProfileFile::blackIndex(format.pixel.order, place)] = (*found.blackLevel)[place] * scale;
  }
  if (found.whiteLevel)
    file.white = *found.whiteLevel * scale;

  for (auto& [kelvin, table] : result.found.shading.entries)
    table = file.makeRoomFor(table, kelvin, format.size);
  keepInstalledColors(file, result, stream);
  SensorProfile merged = file.over({}, format);
  merged.shading = file.shading;
  result.addTo(merged);
  file.noise = merged.noise;
  file.ctCurve = merged.ctCurve;
  file.colorMatrices = merged.colorMatrices;
  file.shading = merged.shading;
  if (result.replacesHotPixels) {
    if (!file.hotPixels.empty() && file.hotPixelsSize != format.size)
      result.warnings.push_back(fmt::format("the hot pixels for {} are now only in the earlier file",
                                            toString(file.hotPixelsSize)));
    file.hotPixels = merged.hotPixels;
    file.hotPixelsSize = format.size;
    file.columnOffsets = found.columnOffsets;
    for (float& level : file.columnOffsets.levels)
      level *= scale;
  }
}

}  // namespace ispd
