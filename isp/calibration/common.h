#pragma once

#include <functional>

#include "isp/calibration/calibration.h"

/// What the three calibrations share.
namespace ispd::calibration {

/// Refuses a mono sensor.
void requireColor(const Capture& capture);
/// Refuses a subject whose brightest part is this dim.
void requireLight(std::string_view subject, float highlight);

/// If the black level was a guess, stores it and warns: the other results hold only with it.
void keepGuessedBlack(Calibration& result, const Capture& capture, const SensorProfile& known,
                      const Levels& levels);

/// The temperature that is given, or else that of a light in which grey has this colour. Adds a finding.
float settleTemperature(Calibration& result, std::optional<float> given, const Vector3& grey,
                        const SensorProfile& known);

/// "64" or "64, 63.5, 63.5, 64".
std::string describeBlack(const Capture& capture, const std::array<float, 4>& black);

/// The end of a finding about noise.
std::string describeGain(const Capture& capture);

/// Linear sRGB at a place from (0, 0) to (1, 1) of one half of a report.
using Painter = std::function<Vector3(bool after, float x, float y)>;
ReportPicture paintBeforeAndAfter(Size half, const Painter& paint);

/// The size of one half of a report that shows the whole frame.
Size reportSize(Size frame);

constexpr Vector3 times(const Vector3& a, const Vector3& b) {
  return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
}

constexpr Vector3 times(const Vector3& a, float factor) {
  return times(a, {factor, factor, factor});
}

}  // namespace ispd::calibration
