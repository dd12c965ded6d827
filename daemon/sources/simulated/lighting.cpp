#include "daemon/sources/simulated/lighting.h"

namespace ispd::simulated {

float daylightShare(double seconds, double daySeconds) {
  constexpr double kStopsToMidnight = 16;
  if (daySeconds == 0)
    return 1;
  return static_cast<float>(
      std::exp2(-2 * kStopsToMidnight * std::abs(std::remainder(seconds / daySeconds, 1))));
}

float headlightShare(double seconds, float across) {
  constexpr double kEverySeconds = 12;
  constexpr double kPassingSeconds = 3;
  const auto passed =
      static_cast<float>(1 + (std::fmod(seconds, kEverySeconds) - kEverySeconds) / kPassingSeconds);
  if (passed <= 0)
    return 0;
  // Some of the beam is scattered over the whole scene.
  const float offBeam = (across - passed) / 0.2f;
  return std::sin(kPi * passed) * mix(0.25f, 1.0f, std::exp(-offBeam * offBeam));
}

}  // namespace ispd::simulated
