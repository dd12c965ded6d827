#pragma once

#include <array>
#include <functional>
#include <string>

#include "isp/base/geometry.h"
#include "isp/base/matrix.h"

namespace ispd {

/// A camera's intrinsics, in OpenCV's terms: pixels have their centres at whole coordinates.
struct LensCalibration {
  /// Plumb bob is the rational model with fewer coefficients.
  enum class Model { Unstated, Rational, Fisheye };

  Size size;  ///< Of the pictures that it was made from. Empty if unknown.
  Matrix3 camera;
  Model model = Model::Rational;
  bool modelIsGuessed = false;
  /// Rational: k1, k2, p1, p2, k3 to k6, s1 to s4, and the sensor's tilts. Fisheye: k1 to k4.
  std::array<float, 14> distortion{};
  /// The view that it asks for: a turn from the camera's axes, and that view's camera matrix.
  Matrix3 rectification;
  Matrix3 projection;

  bool operator==(const LensCalibration&) const = default;
};

/// Gives the calibration that a user's setting names, or throws InputError.
using LensLookup = std::function<LensCalibration(const std::string& name)>;

}  // namespace ispd
