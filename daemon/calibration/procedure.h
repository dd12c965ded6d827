#pragma once

#include "daemon/calibration/camera.h"
#include "isp/base/param.h"
#include "isp/calibration/calibration.h"

/// The steps of a calibration, which `ispd calibrate` and the service share.
namespace ispd {

struct CalibrationRequest {
  enum class Subject { Dark, Flat, Chart };
  static constexpr Range kKelvins{1500, 20000};

  Subject subject = Subject::Chart;
  /// Without them, the chart is looked for.
  std::optional<calibration::ChartCorners> corners;
  std::optional<float> kelvin;
  /// The analogue gain, for frames that do not state theirs.
  std::optional<float> gain;
  uint64_t frames = 16;
};

/// Exposes for the subject, captures it and measures it. Throws InputError, with the reason and the cure.
calibration::Calibration measureSubject(const CalibrationRequest& request, CalibrationCamera& camera,
                                        const SensorProfile& known);

}  // namespace ispd
