#pragma once

#include "isp/motion/flow.h"

namespace ispd {

/// Dense pyramidal Lucas-Kanade, with one vector for each 2x2 pixels of the finest level.
Flow addLucasKanadeFlow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel);

}  // namespace ispd
