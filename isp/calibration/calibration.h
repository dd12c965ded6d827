#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "isp/base/error.h"
#include "isp/calibration/capture.h"

/// A sensor's profile from a dark frame, a flat field and a colour chart.
///
/// Each function takes what is `known` of the sensor so far, and throws InputError, with the reason and the
/// cure, for a capture that it cannot use. Without `kelvin`, the light's temperature is estimated.
namespace ispd::calibration {

struct ReportPicture {
  FrameFormat format;
  std::vector<uint8_t> bytes;

  FrameView view() const { return {&format, bytes}; }
};

struct Calibration {
  /// Only what this capture adds, for addTo().
  SensorProfile found;
  /// Whether it looked for hot pixels and column offsets, so that finding none empties their lists.
  bool replacesHotPixels = false;
  /// What the error measures, and its unit.
  std::string errorName;
  float errorBefore = 0;
  float errorAfter = 0;
  /// Lines of the printed report.
  std::vector<std::string> findings;
  std::vector<std::string> warnings;
  /// Before on the left, and after on the right.
  ReportPicture picture;

  /// Replaces the profile's entries for the same colour temperature, and keeps the rest.
  void addTo(SensorProfile& profile) const;
};

/// A refusal that another exposure would cure.
class BadExposure : public InputError {
public:
  using InputError::InputError;
};

/// A refusal that other corners may cure.
class BadCorners : public InputError {
public:
  using InputError::InputError;
};

/// The x, y of the centres of the chart's corner patches, clockwise from dark skin.
using ChartCorners = std::array<std::array<float, 2>, 4>;

/// Looks for the chart at any size and slant, turned or mirrored. One that is cut off, or too small to
/// measure, may be found too.
std::optional<ChartCorners> findChart(const Capture& capture, const SensorProfile& known);

/// The black level (BLC), the hot pixels (DPC), column offsets and read noise.
Calibration calibrateDark(const Capture& capture, const SensorProfile& known);
/// The lens shading correction (LSC) table.
Calibration calibrateFlat(const Capture& capture, const SensorProfile& known,
                          std::optional<float> kelvin = {});
/// A point of AWB's colour temperature curve, the colour correction matrix (CCM) and shot noise.
Calibration calibrateChart(const Capture& capture, const SensorProfile& known, const ChartCorners& corners,
                           std::optional<float> kelvin = {});

/// The level of the subject's brightest part, from 0 at black to 1 at white, to set the exposure by.
float sceneHighlight(const Capture& capture, const SensorProfile& known);
float flatHighlight(const Capture& capture, const SensorProfile& known);
float chartHighlight(const Capture& capture, const SensorProfile& known, const ChartCorners& corners);

}  // namespace ispd::calibration
