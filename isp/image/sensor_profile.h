#pragma once

#include <array>
#include <optional>

#include "isp/base/matrix.h"

namespace ispd {

/// What is known about a sensor. A stage falls back on it for each setting left at "auto".
struct SensorProfile {
  /// As fractions of the format's largest count; black for each place of the top-left 2x2, in reading order.
  std::optional<std::array<float, 4>> blackLevel;
  std::optional<float> whiteLevel;
  /// Red, green and blue gains that make grey neutral.
  std::optional<Vector3> balance;
  /// From balanced sensor RGB to linear sRGB.
  std::optional<Matrix3> colorMatrix;
};

}  // namespace ispd
