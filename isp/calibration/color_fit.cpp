#include "isp/calibration/color_fit.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace ispd::calibration {
namespace {

/// The matrix off its diagonal, row by row.
using Unknowns = Eigen::Matrix<float, 6, 1>;

Eigen::Vector3f toLab(Vector3 color) {
  // Each row is divided by its value for D65 white.
  constexpr Matrix3 kToXyz{
      {{{0.43395f, 0.37621f, 0.18984f}, {0.21267f, 0.71516f, 0.07217f}, {0.01776f, 0.10947f, 0.87277f}}}};
  for (float& light : color)
    light = std::max(light, 0.0f);
  Vector3 f = kToXyz * color;
  for (float& t : f)
    t = t > 0.008856f ? std::cbrt(t) : 7.787f * t + 16.0f / 116;
  return {116 * f[1] - 16, 500 * (f[0] - f[1]), 200 * (f[1] - f[2])};
}

Matrix3 matrixOf(const Unknowns& u) {
  return {{{{1 - u[0] - u[1], u[0], u[1]}, {u[2], 1 - u[2] - u[3], u[3]}, {u[4], u[5], 1 - u[4] - u[5]}}}};
}

}  // namespace

float meanColorError(const Matrix3& matrix, std::span<const Vector3> seen, std::span<const Vector3> wanted) {
  float sum = 0;
  for (size_t i = 0; i < seen.size(); ++i)
    sum += (toLab(matrix * seen[i]) - toLab(wanted[i])).norm();
  return sum / static_cast<float>(seen.size());
}

// Levenberg-Marquardt. Weighing each colour by the reciprocal of its error turns least squares into least
// mean error, so that one odd patch does not pull the rest.
Matrix3 fitColorMatrix(std::span<const Vector3> seen, std::span<const Vector3> wanted) {
  constexpr int kIterations = 60;
  constexpr float kNudge = 1e-3f;
  constexpr float kInvisibleError = 0.5f;
  Unknowns best = Unknowns::Zero();
  float damping = 1;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    Eigen::Matrix<float, 6, 6> curvature = damping * Eigen::Matrix<float, 6, 6>::Identity();
    Unknowns gradient = Unknowns::Zero();
    for (size_t i = 0; i < seen.size(); ++i) {
      const Eigen::Vector3f lab = toLab(matrixOf(best) * seen[i]);
      const Eigen::Vector3f error = lab - toLab(wanted[i]);
      Eigen::Matrix<float, 3, 6> slopes;
      for (int k = 0; k < 6; ++k)
        slopes.col(k) = (toLab(matrixOf(best + kNudge * Unknowns::Unit(k)) * seen[i]) - lab) / kNudge;
      const float weight = 1 / std::max(error.norm(), kInvisibleError);
      curvature += weight * slopes.transpose() * slopes;
      gradient += weight * slopes.transpose() * error;
    }
    const Unknowns tried = best - curvature.llt().solve(gradient);
    const bool better =
        meanColorError(matrixOf(tried), seen, wanted) < meanColorError(matrixOf(best), seen, wanted);
    if (better)
      best = tried;
    damping *= better ? 0.5f : 4;
  }
  return matrixOf(best);
}

}  // namespace ispd::calibration
