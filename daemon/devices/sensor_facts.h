#pragma once

#include <string>
#include <string_view>

#include "isp/image/sensor_profile.h"

namespace ispd {

/// How the code in a sensor's gain register becomes a factor.
struct GainLaw {
  enum class Kind {
    Unknown,
    Linear,      ///< code / scale
    Reciprocal,  ///< scale / (scale - code)
    Decibels,    ///< `scale` dB for each step
  };
  Kind kind = Kind::Unknown;
  double scale = 1;

  double gain(double code) const;
  double code(double gain) const;
};

/// What a sensor's driver does not tell.
struct SensorFacts {
  GainLaw gainLaw;
  /// A value written during frame n acts on frame n + delay.
  int exposureDelay = 2;
  int gainDelay = 1;
  int blackLevel = 0;  ///< On a 16-bit scale; 0 if unknown.

  /// The usual values for a sensor that is not listed.
  static SensorFacts of(std::string_view sensorName);
  /// For samples of so many bits.
  SensorProfile profile(int bits) const;
};

/// "imx219" from an entity's name such as "imx219 10-0010" or "m00_b_imx219 1-0010".
std::string sensorModel(std::string_view entityName);

}  // namespace ispd
