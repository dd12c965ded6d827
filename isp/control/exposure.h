#pragma once

#include <optional>
#include <vector>

#include "isp/base/param.h"
#include "isp/image/frame.h"

namespace ispd {

/// The digital gain that AE aims for. It leaves the tone curve highlights to roll off, and room to hide
/// steps.
constexpr float kHeadroom = 1.75f;
/// The highlights' level, over white, that a tone curve with a shoulder can take.
constexpr float kShoulderCeiling = 1.6f;

struct ExposureLimits {
  float shortestMs = 0;
  float longestMs = 0;  ///< At the stream's frame rate.
  float lowestGain = 1;
  float highestGain = 1;
  float slowestMs = 0;  ///< The longest if frames slow down, as far as `min_fps` lets them.
};

struct ExposureRequest {
  float exposureMs = 0;
  float analogueGain = 1;

  float total() const { return exposureMs * analogueGain; }
  bool operator==(const ExposureRequest&) const = default;
};

struct Metering {
  std::vector<float> region;  ///< Left, top, width and height from 0 to 1; empty for the whole frame.
  float compensation = 0;     ///< In stops.
};

/// Throws InputError unless a region is empty, or has an area inside the frame.
void validateRegion(const std::vector<float>& region);

/// What flicker detection asks of AE.
struct AntiFlicker {
  int mainsHz = 0;           ///< 0 until flicker has been found.
  float probeShutterMs = 0;  ///< A shutter to try for a few frames; 0 for none.
};

/// A lamp peaks twice in each cycle of the mains.
constexpr float flickerPeriodMs(int mainsHz) {
  return 500.0f / static_cast<float>(mainsHz);
}

/// The `exposure` section.
struct ExposureSettings {
  enum class Mode { Auto, Manual };
  enum class Flicker { Auto, Off, Hz50, Hz60 };

  Mode mode = Mode::Auto;
  Flicker flicker = Flicker::Auto;
  std::optional<float> maxShutterMs;
  std::optional<float> maxGain;
  Metering metering;
  std::optional<float> minFps;

  Params params();
  /// Throws InputError for what no single parameter shows.
  void validate() const;
};

/// Shares an exposure, in milliseconds times gain, between the shutter, which comes first, and the gain.
ExposureRequest splitExposure(float total, const ExposureLimits& limits, const ExposureSettings& settings,
                              const AntiFlicker& detected = {});

}  // namespace ispd
