#include "daemon/sources/simulated/sensor_model.h"

#include <numbers>

namespace ispd::simulated {

Matrix3 crosstalk() {
  const auto cofactor = [](size_t row, size_t column) {
    const Vector3& a = kColorMatrix.rows[(row + 1) % 3];
    const Vector3& b = kColorMatrix.rows[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
  };
  const float determinant = dot(kColorMatrix.rows[0], {cofactor(0, 0), cofactor(0, 1), cofactor(0, 2)});
  Matrix3 inverse;
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 3; ++column)
      inverse.rows[column][row] = cofactor(row, column) / determinant;
  }
  return inverse;
}

Vector3 whiteResponse(float kelvin) {
  // Wien's law at the peak of each filter, from a typical sensor's response at 5000 K.
  const auto againstGreen = [&](float nanometres) {
    constexpr float kSecondRadiationConstant = 1.4388e7f;
    return std::exp(kSecondRadiationConstant * (1.0f / 540 - 1 / nanometres) * (1 / kelvin - 1.0f / 5000));
  };
  return {0.56f * againstGreen(600), 1, 0.62f * againstGreen(465)};
}

LensShading::LensShading(float cornerLoss) {
  const float slope = 1 / std::sqrt(1 - cornerLoss) - 1;
  slopes_ = {1.12f * slope, slope, 0.95f * slope};
}

float flickerLevel(float mainsHz, float depth, double endSeconds, double exposureSeconds) {
  if (mainsHz == 0)
    return 1;
  // A lamp peaks on both halves of the mains cycle.
  const double rate = 4 * std::numbers::pi * mainsHz;
  const double swept = rate * exposureSeconds;
  const double mean = std::cos(rate * endSeconds - swept / 2) * std::sin(swept / 2) / (swept / 2);
  return static_cast<float>(1 + depth * mean);
}

}  // namespace ispd::simulated
