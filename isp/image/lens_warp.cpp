// The models are those of OpenCV's initUndistortRectifyMap() and its fisheye namesake. Like them, this leaves
// out the camera matrix's skew.

#include "isp/image/lens_warp.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "isp/base/error.h"

namespace ispd {
namespace {

constexpr float kDegree = std::numbers::pi_v<float> / 180;

Matrix3 inverseOf(const Matrix3& matrix) {
  Eigen::Matrix3d copy;
  for (int i = 0; i < 9; ++i)
    copy(i / 3, i % 3) = matrix.rows[i / 3][i % 3];
  const Eigen::Matrix3d inverse = copy.inverse();
  Matrix3 result;
  for (int i = 0; i < 9; ++i)
    result.rows[i / 3][i % 3] = static_cast<float>(inverse(i / 3, i % 3));
  return result;
}

/// With x to the right, y down and z ahead.
Matrix3 turnAbout(size_t axis, float radians) {
  const size_t from = (axis + 1) % 3, to = (axis + 2) % 3;
  Matrix3 turn;
  turn.rows[from][from] = turn.rows[to][to] = std::cos(radians);
  turn.rows[to][from] = std::sin(radians);
  turn.rows[from][to] = -std::sin(radians);
  return turn;
}

Matrix3 scaleAndShift(float scaleX, float scaleY, float x, float y) {
  return {{{{scaleX, 0, x}, {0, scaleY, y}, {0, 0, 1}}}};
}

/// What a sensor that is not square to the lens makes of its image.
Matrix3 sensorTilt(float aboutX, float aboutY) {
  const Matrix3 turn = turnAbout(1, -aboutY) * turnAbout(0, -aboutX);
  return scaleAndShift(turn.rows[2][2], turn.rows[2][2], -turn.rows[0][2], -turn.rows[1][2]) * turn;
}

LensWarp::Place dehomogenised(const Vector3& point) {
  const float depth = std::max(point[2], 1e-3f);
  return {point[0] / depth, point[1] / depth};
}

LensWarp::Place bearingOf(const Vector3& ray) {
  const float aside = std::hypot(ray[0], ray[1]);
  const float scale = std::atan2(aside, ray[2]) / std::max(aside, 1e-20f);
  return {ray[0] * scale, ray[1] * scale};
}

float angleOf(const Vector3& ray) {
  return std::atan2(std::hypot(ray[0], ray[1]), ray[2]);
}

Vector3 rayAlong(LensWarp::Place bearing) {
  const float angle = std::hypot(bearing[0], bearing[1]);
  const float scale = std::sin(angle) / std::max(angle, 1e-20f);
  return {bearing[0] * scale, bearing[1] * scale, std::cos(angle)};
}

}  // namespace

LensWarp::LensWarp(const LensCalibration& lens, const std::array<float, 4>& window, Size frame)
    : model_(lens.model), distortion_(lens.distortion), axes_(inverseOf(lens.rectification)) {
  const float scaleX = frame.width / window[2], scaleY = frame.height / window[3];
  const Matrix3 toFrame =
      scaleAndShift(scaleX, scaleY, (0.5f - window[0]) * scaleX, (0.5f - window[1]) * scaleY);
  Matrix3 camera = lens.camera;
  camera.rows[0][1] = 0;
  toPixels_ = toFrame * camera * sensorTilt(distortion_[12], distortion_[13]);
  toRay_ = axes_ * inverseOf(toFrame * lens.projection);

  // Past the fold a model shows the picture again, mirrored. The calibration's own view is given whole.
  widestAngle_ = foldingAngle();
  for (const int x : {0, frame.width}) {
    for (const int y : {0, frame.height})
      widestAngle_ = std::max(widestAngle_, angleOf(rayOf({float(x), float(y)})));
  }
}

float LensWarp::foldingAngle() const {
  constexpr float kStep = 0.25f * kDegree;
  const int steps = model_ == LensCalibration::Model::Fisheye ? 700 : 355;
  float width = 0;
  for (int step = 1; step < steps; ++step) {
    const float wider = project({step * kStep, 0})[0] - project({-step * kStep, 0})[0];
    if (wider <= width)
      return (step - 1) * kStep;
    width = wider;
  }
  return steps * kStep;
}

LensWarp::Place LensWarp::project(Place bearing) const {
  if (model_ == LensCalibration::Model::Fisheye) {
    const std::array<float, 14>& k = distortion_;
    const float a2 = bearing[0] * bearing[0] + bearing[1] * bearing[1];
    const float radial = 1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])));
    return dehomogenised(toPixels_ * Vector3{bearing[0] * radial, bearing[1] * radial, 1});
  }
  const auto [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tiltX, tiltY] = distortion_;
  const auto [x, y] = dehomogenised(rayAlong(bearing));
  const float r2 = x * x + y * y;
  const float radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  return dehomogenised(toPixels_ *
                       Vector3{x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
                               y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + r2 * (s3 + r2 * s4), 1});
}

LensWarp::Place LensWarp::withinModel(Place bearing) const {
  const float scale = widestAngle_ / std::max(std::hypot(bearing[0], bearing[1]), widestAngle_);
  return {bearing[0] * scale, bearing[1] * scale};
}

bool LensWarp::sees(Place view) const {
  return angleOf(rayOf(view)) <= widestAngle_ + 1e-4f;
}

LensWarp::Place LensWarp::toSensor(Place view) const {
  return project(withinModel(bearingOf(rayOf(view))));
}

LensWarp::Place LensWarp::fromSensor(Place sensor) const {
  // Newton's method from the axis, in steps that are too short to leap over a fold.
  constexpr float kProbe = 1e-3f, kLongestStep = 0.1f, kSettled = 1e-6f;
  Place bearing{0, 0};
  for (int turn = 0; turn < 50; ++turn) {
    const Place at = project(bearing);
    const Place right = project({bearing[0] + kProbe, bearing[1]});
    const Place down = project({bearing[0], bearing[1] + kProbe});
    const Eigen::Matrix2f slope{{right[0] - at[0], down[0] - at[0]}, {right[1] - at[1], down[1] - at[1]}};
    if (!(slope.determinant() > 0))
      break;
    Eigen::Vector2f step = kProbe * slope.inverse() * Eigen::Vector2f(sensor[0] - at[0], sensor[1] - at[1]);
    step *= kLongestStep / std::max(step.norm(), kLongestStep);
    bearing = withinModel({bearing[0] + step[0], bearing[1] + step[1]});
    if (step.norm() < kSettled)
      break;
  }
  return dehomogenised(inverseOf(toRay_) * rayAlong(bearing));
}

void LensWarp::level(float roll, float pitch, float yaw, Place pivot) {
  const Vector3 kept = rayOf(pivot);
  const Matrix3 unturn =
      turnAbout(2, -roll * kDegree) * turnAbout(0, -pitch * kDegree) * turnAbout(1, -yaw * kDegree);
  toRay_ = axes_ * unturn * inverseOf(axes_) * toRay_;
  axes_ = axes_ * unturn;
  const Vector3 moved = inverseOf(toRay_) * kept;
  if (moved[2] < 0.05f)
    throw InputError("the middle of the picture cannot be seen from so far round; use less pitch or yaw");
  reframe(dehomogenised(moved), pivot, moved[2]);
}

void LensWarp::reframe(Place from, Place to, float zoom) {
  toRay_ = toRay_ * scaleAndShift(1 / zoom, 1 / zoom, from[0] - to[0] / zoom, from[1] - to[1] / zoom);
}

}  // namespace ispd
