#pragma once

#include <vector>

#include "isp/base/point.h"
#include "isp/calibration/thumbnail.h"

namespace ispd::calibration {

/// An area of one colour that could be a square, seen at a slant.
struct Blob {
  Point centre;
  float area = 0;
  /// The covariance of its pixels' places.
  float xx = 0;
  float xy = 0;
  float yy = 0;
  Vector3 color{};

  /// The product of two steps as they would be if it were seen face on, in units of its side.
  float dot(Point a, Point b) const {
    return (yy * a.x * b.x - xy * (a.x * b.y + a.y * b.x) + xx * a.y * b.y) / (12 * (xx * yy - xy * xy));
  }
};

/// Blobs of about 2 to 30 of the thumbnail's pixels a side. No one threshold tells edges from noise in every
/// picture, so there is a list for each of several, from the strictest on.
std::vector<std::vector<Blob>> findBlobs(const Thumbnail& picture);

}  // namespace ispd::calibration
