#pragma once

#include "isp/control/noise_estimate.h"
#include "isp/stages/stage_support.h"

namespace ispd {

/// Gives a denoiser the argument of shaded_variance() in cl_kernels/noise_curve.h.
class ShadedNoise {
public:
  void plan(Planner& planner) {
    size_ = planner.input().size;
    // After a crop, the lens's centre and corners are no longer the picture's.
    whole_ = planner.picture().size().area() == size_.area();
  }

  float rise(const FrameState& frame) const {
    return whole_ && frame.shading ? shadingRise(*frame.shading, size_) : 0;
  }

private:
  Size size_;
  bool whole_ = false;
};

}  // namespace ispd
