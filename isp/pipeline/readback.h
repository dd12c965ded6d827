#pragma once

#include <vector>

#include "isp/pipeline/plane.h"

namespace ispd {

struct Result;

/// One of the planner's own planes, which comes to the host with every result.
struct Readback {
  size_t output = 0;  ///< Its place among a result's frames.
  Plane plane;

  /// Row by row, with each pixel's channels together.
  std::vector<float> values(const Result& result) const;
};

}  // namespace ispd
