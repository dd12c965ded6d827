#pragma once

#include <algorithm>

#include "isp/base/log.h"
#include "isp/control/exposure.h"

namespace ispd {

/// The part of a camera's exposure that its settings fix.
struct FixedExposure {
  std::optional<float> ms;
  std::optional<float> gain;

  Param msParam() {
    return {"exposure_ms", &ms, Range{0.001, 10000}, "A fixed exposure time. A frame's time caps it."};
  }
  Param gainParam() { return {"gain", &gain, Range{1, 1024}, "A fixed analogue gain."}; }

  bool isSet() const { return ms || gain; }
  ExposureRequest over(const ExposureRequest& request) const {
    return {ms.value_or(request.exposureMs), gain.value_or(request.analogueGain)};
  }

  /// What is left to automatic exposure.
  std::optional<ExposureLimits> narrow(std::optional<ExposureLimits> limits) const {
    if (!limits || (ms && gain))
      return std::nullopt;
    if (ms)
      limits->shortestMs = limits->longestMs = std::clamp(*ms, limits->shortestMs, limits->longestMs);
    if (gain)
      limits->lowestGain = limits->highestGain = std::clamp(*gain, limits->lowestGain, limits->highestGain);
    return limits;
  }

  /// Warns once of each setting that these limits, which are `camera`'s, leave without effect.
  void warnIfUnmet(const std::optional<ExposureLimits>& limits, std::string_view camera) const {
    if (ms && !limits)
      log::warnOnce("{} has no exposure control for source.exposure_ms", camera);
    if (gain && (!limits || limits->lowestGain == limits->highestGain))
      log::warnOnce("{} has no gain control of a known scale for source.gain", camera);
  }
};

}  // namespace ispd
