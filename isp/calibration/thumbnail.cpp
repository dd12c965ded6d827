#include "isp/calibration/thumbnail.h"

namespace ispd::calibration {

Thumbnail Thumbnail::of(const Capture& capture, const Levels& levels) {
  Thumbnail result{{capture.size().width / 2, capture.size().height / 2}};
  result.colors.reserve(result.size.area());
  for (int y = 0; y < result.size.height; ++y) {
    for (int x = 0; x < result.size.width; ++x)
      result.colors.push_back(levels.colorAt(2 * x, 2 * y));
  }
  return result;
}

Thumbnail Thumbnail::halved() const {
  Thumbnail half{{size.width / 2, size.height / 2}, 2 * step};
  half.colors.reserve(half.size.area());
  for (int y = 0; y + 1 < size.height; y += 2) {
    for (int x = 0; x + 1 < size.width; x += 2) {
      Vector3& color = half.colors.emplace_back();
      for (size_t c = 0; c < 3; ++c)
        color[c] = (at(x, y)[c] + at(x + 1, y)[c] + at(x, y + 1)[c] + at(x + 1, y + 1)[c]) / 4;
    }
  }
  return half;
}

}  // namespace ispd::calibration
