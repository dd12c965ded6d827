#pragma once

#include "daemon/sources/simulated/drawing.h"
#include "isp/base/matrix.h"

namespace ispd::simulated {

/// What the three channels make of light of about 850 nm, with no filter in its way.
constexpr Vector3 kInfraredResponse{1.12f, 1, 1.04f};

/// The share of noon's light in a day that starts at noon. It falls evenly in stops, by 16 until midnight.
float daylightShare(double seconds, double daySeconds);

/// The share of its peak that a car's beam throws on a place, from 0 at the left to 1 at the right. A car
/// takes three seconds, and one comes every twelve.
float headlightShare(double seconds, float across);

/// The share of its peak that the camera's own lamp gives. The radius is 1 in the corners.
inline float lampShare(float radiusSquared) {
  return 1 / ((1 + radiusSquared) * (1 + radiusSquared));
}

/// Most dyes are clear in infrared, so a surface is paler than it is in red. What outshines white is a
/// visible light, and reflects no more than white.
inline float infraredReflectance(float red) {
  return std::sqrt(saturate(red)) * 0.8f;
}

}  // namespace ispd::simulated
