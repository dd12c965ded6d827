#pragma once

#include "isp/image/lens_calibration.h"

namespace ispd {

/// Ties a view, in which straight lines are straight, to the picture that a lens puts on the sensor. Places
/// in both are in the sensor's pixels, from the top-left corner.
class LensWarp {
public:
  using Place = std::array<float, 2>;

  /// The calibration's own view. `window` is the left, top, width and height of the part of the calibrated
  /// picture that a frame of `frame` pixels shows.
  LensWarp(const LensCalibration& lens, const std::array<float, 4>& window, Size frame);

  /// Whether the lens's model holds for that place in the view.
  bool sees(Place view) const;
  /// Beyond what the model holds for, these two give the nearest place for which it does.
  Place toSensor(Place view) const;
  Place fromSensor(Place sensor) const;

  /// Undoes a turn of the camera, in degrees: clockwise, up and to the right. What the view has at `pivot`
  /// stays there, at about the same size. Throws InputError if that would lie behind the new view.
  void level(float roll, float pitch, float yaw, Place pivot);
  /// Moves what the view has at `from` to `to`, and enlarges it about that place.
  void reframe(Place from, Place to, float zoom);

private:
  Vector3 rayOf(Place view) const { return toRay_ * Vector3{view[0], view[1], 1}; }
  /// A bearing is a ray's direction from the lens's axis, as long as its angle to that axis.
  Place project(Place bearing) const;
  Place withinModel(Place bearing) const;
  float foldingAngle() const;

  LensCalibration::Model model_;
  std::array<float, 14> distortion_;
  Matrix3 toPixels_;  ///< From the lens's image at a focal length of 1.
  Matrix3 axes_;      ///< From the view's rays to the camera's.
  Matrix3 toRay_;
  float widestAngle_ = 0;
};

}  // namespace ispd
