#pragma once

#include <cmath>

#include "isp/base/matrix.h"

namespace ispd::simulated {

/// From balanced sensor RGB to linear sRGB. It is exact in light of any colour.
constexpr Matrix3 kColorMatrix{{{{1.55f, -0.42f, -0.13f}, {-0.24f, 1.46f, -0.22f}, {-0.04f, -0.46f, 1.5f}}}};
/// The light that fills a pixel which looks at white, in lux times milliseconds.
constexpr float kSaturatingExposure = 12800;

/// From linear sRGB to balanced sensor RGB: the overlap of the colour filters.
Matrix3 crosstalk();

/// What the three channels make of white in light of this temperature. Green is 1.
Vector3 whiteResponse(float kelvin);

/// The cosine-fourth falloff of a lens.
class LensShading {
public:
  /// `cornerLoss` is for green. Red loses a little more and blue less, as behind an infrared filter.
  explicit LensShading(float cornerLoss);

  /// The radius is 1 in the corners.
  float transmission(int channel, float radiusSquared) const {
    const float secantSquared = 1 + slopes_[channel] * radiusSquared;
    return 1 / (secantSquared * secantSquared);
  }

private:
  Vector3 slopes_;
};

/// The mean brightness of a lamp, 1 in the long run, over an exposure that ends at `endSeconds`.
float flickerLevel(float mainsHz, float depth, double endSeconds, double exposureSeconds);

/// The standard deviation of shot and read noise. It and `signal` are shares of the range above black.
inline float noiseDeviation(float signal, float gain) {
  constexpr float kFullWellElectrons = 12000;
  constexpr float kReadNoiseElectrons = 2.5f;
  const float electron = gain / kFullWellElectrons;
  return std::sqrt(electron * (signal + kReadNoiseElectrons * kReadNoiseElectrons * electron));
}

}  // namespace ispd::simulated
