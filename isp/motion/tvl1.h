#pragma once

#include "isp/motion/flow.h"

namespace ispd {

/// Duality-based TV-L1 flow (Zach, Pock and Bischof, 2007), with a vector for each pixel of the finest level.
Flow addTvl1Flow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel);

}  // namespace ispd
