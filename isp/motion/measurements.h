#pragma once

#include <vector>

#include "isp/base/geometry.h"

/// Motion from a picture A to a picture B, on the host. Residuals are mean absolute differences over a
/// window, in 8-bit levels.
namespace ispd {

/// In pixels to the right and down. The centre of the top-left pixel is 0, 0.
struct Position {
  float x = 0;
  float y = 0;
};

struct FlowField {
  struct Pixel {
    Position motion;
    float residual = 0;
  };

  Size size;
  std::vector<Pixel> pixels;  ///< Row by row.
};

struct Track {
  Position from;
  Position to;
  /// False for a point that is too flat to follow, or is outside either picture.
  bool found = false;
  float residual = 0;
};

}  // namespace ispd
