#include "isp/control/exposure.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "isp/base/error.h"

namespace ispd {

Params ExposureSettings::params() {
  return {
      Param("mode", &mode, {"auto", "manual"},
            "`manual` leaves the sensor as it is, or as the source sets it.")
          .rebuilds(),
      {"flicker",
       &flicker,
       {"auto", "off", "50", "60"},
       "The mains frequency, against bands under lamps. Auto detects it."},
      {"max_shutter_ms", &maxShutterMs, Range{0.01, 10000}, "Caps motion blur. Auto is the frame's time."},
      {"min_fps", &minFps, Range{1, 1000},
       "Lets the frame rate fall this far in the dark. Auto holds the rate."},
      {"max_gain", &maxGain, Range{1, 1024}, "Caps the analogue gain. Auto is the sensor's limit."},
      {"compensation", &metering.compensation, Range{-4, 4}, "Stops brighter or darker."},
      {"region", &metering.region, Range{4, 4}, Range{0, 1},
       "What is metered: left, top, width and height as shares of the sensor's frame. Auto is all."}};
}

void ExposureSettings::validate() const {
  validateRegion(metering.region);
}

void validateRegion(const std::vector<float>& region) {
  constexpr float kRounding = 1.001f;
  if (!region.empty() && (std::min(region[2], region[3]) < 0.01f || region[0] + region[2] > kRounding ||
                          region[1] + region[3] > kRounding))
    throw InputError("region must lie inside the frame and not be empty, such as [0.25, 0.25, 0.5, 0.5]");
}

ExposureRequest splitExposure(float total, const ExposureLimits& limits, const ExposureSettings& settings,
                              const AntiFlicker& detected) {
  const auto capped = [](std::optional<float> cap, float low, float high) {
    return std::max(low, std::min(cap.value_or(high), high));
  };
  const float highest = capped(settings.maxGain, limits.lowestGain, limits.highestGain);
  // A little gain harms the picture less than a lower frame rate does.
  constexpr float kGainBeforeSlowing = 4;
  const float slowed =
      std::min(total / std::min(kGainBeforeSlowing * limits.lowestGain, highest), limits.slowestMs);
  const float longest = capped(settings.maxShutterMs, limits.shortestMs, std::max(limits.longestMs, slowed));
  float shutter = std::clamp(total / limits.lowestGain, limits.shortestMs, longest);
  using enum ExposureSettings::Flicker;
  const std::map<ExposureSettings::Flicker, int> hertz{
      {Auto, detected.mainsHz}, {Off, 0}, {Hz50, 50}, {Hz60, 60}};
  if (detected.probeShutterMs > 0) {
    shutter = std::clamp(std::min(detected.probeShutterMs, shutter * kHeadroom), limits.shortestMs, longest);
  } else if (const int mainsHz = hertz.at(settings.flicker)) {
    // Under light too bright for one whole period, bands cannot be helped.
    const float period = flickerPeriodMs(mainsHz);
    constexpr float kSlack = 1.004f;
    const float whole = std::max(std::floor(shutter * kSlack / period), 1.0f) * period;
    if (shutter * kHeadroom >= period && whole <= longest * kSlack && whole >= limits.shortestMs)
      shutter = std::min(whole, longest);
  }
  return {shutter, std::clamp(total / shutter, limits.lowestGain, highest)};
}

}  // namespace ispd
