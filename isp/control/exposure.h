#pragma once

#include <optional>

#include "isp/base/param.h"
#include "isp/control/levels.h"
#include "isp/image/frame.h"

namespace ispd {

struct ExposureLimits {
  float shortestMs = 0;
  float longestMs = 0;  ///< At the stream's frame rate.
  float lowestGain = 1;
  float highestGain = 1;
};

struct ExposureRequest {
  float exposureMs = 0;
  float analogueGain = 1;
};

/// The `exposure` section.
struct ExposureSettings {
  enum class Mode { Auto, Manual };
  enum class Flicker { Off, Hz50, Hz60 };

  Mode mode = Mode::Auto;
  Flicker flicker = Flicker::Off;
  std::optional<float> maxShutterMs;
  std::optional<float> maxGain;
  Metering metering;

  Params params();
  /// Throws InputError for what no single parameter shows.
  void validate() const;
};

/// Shares an exposure, in milliseconds times gain, between the shutter, which comes first, and the gain.
ExposureRequest splitExposure(float total, const ExposureLimits& limits, const ExposureSettings& settings);

/// Drives a sensor's exposure. Each frame says what it was taken with, so one measurement gives the right
/// exposure whatever the sensor's delays, and the digital gain hides the step.
class AutoExposure {
public:
  explicit AutoExposure(ExposureLimits limits) : limits_(limits) {}

  /// Takes the sensor straight to an exposure that is known to be about right.
  ExposureRequest startAt(float total, const ExposureSettings& settings);
  /// `wantedGain` is the digital gain that the frame needs. Returns a request if the sensor should change.
  std::optional<ExposureRequest> update(const FrameMetadata& frame, float wantedGain, float clippedShare,
                                        const ExposureSettings& settings);
  /// The exposure last asked for; 0 before the first.
  float total() const { return total_; }

private:
  bool hasSettled(const FrameMetadata& frame);

  ExposureLimits limits_;
  float total_ = 0;
  ExposureRequest request_;
  float lastSeen_ = 0;
  bool seenChange_ = false;
  int patience_ = 0;
};

}  // namespace ispd
