#include "isp/image/sensor_profile.h"

#include <cmath>

namespace ispd {
namespace {

Vector3 blended(const Vector3& from, const Vector3& to, float share) {
  return {std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share),
          std::lerp(from[2], to[2], share)};
}

}  // namespace

Vector3 ShadingTable::at(float x, float y) const {
  x = std::clamp(x, 0.0f, 1.0f) * (nodes.width - 1);
  y = std::clamp(y, 0.0f, 1.0f) * (nodes.height - 1);
  const int left = std::min(static_cast<int>(x), nodes.width - 2);
  const int top = std::min(static_cast<int>(y), nodes.height - 2);
  const auto inRow = [&](int row) {
    return blended(gains[row * nodes.width + left], gains[row * nodes.width + left + 1], x - left);
  };
  return blended(inRow(top), inRow(top + 1), y - top);
}

std::optional<Matrix3> SensorProfile::colorMatrix(float kelvin) const {
  if (colorMatrices.empty())
    return std::nullopt;
  const auto [from, to, share] = colorMatrices.at(kelvin);
  Matrix3 matrix;
  for (size_t row = 0; row < 3; ++row)
    matrix.rows[row] = blended(from.rows[row], to.rows[row], share);
  return matrix;
}

}  // namespace ispd
