#pragma once

#include <vector>

#include "isp/calibration/capture.h"

namespace ispd::calibration {

/// A capture in linear sensor RGB, at a fraction of its size.
struct Thumbnail {
  Size size;
  int step = 2;  ///< How many of the frame's pixels lie along the side of one of these.
  std::vector<Vector3> colors;

  /// One pixel for each 2x2 of the mosaic.
  static Thumbnail of(const Capture& capture, const Levels& levels);
  Thumbnail halved() const;

  const Vector3& at(int x, int y) const { return colors[size_t(y) * size.width + x]; }
};

}  // namespace ispd::calibration
