#pragma once

#include "isp/motion/flow.h"

namespace ispd {

/// Floats for every pixel of `from`: its motion to the right and down, and the residual, which is the mean
/// of |to(x + flow) - from(x)| over the window, in 8-bit levels.
Plane addFlowField(Planner& planner, const Flow& flow, const Plane& from, const Plane& to);

}  // namespace ispd
