#pragma once

#include <vector>

#include "isp/pipeline/plane.h"

namespace ispd {

class Planner;

/// A plane and its halvings, rounded up. Pixel i of level l is centred on (i + 0.5) * 2^l - 0.5 in level 0.
struct Pyramid {
  std::vector<Plane> levels;

  int coarsest() const { return static_cast<int>(levels.size()) - 1; }
  Pyramid aged(int frames) const;
};

/// `luma` has one channel. Levels that nothing reads cost nothing.
Pyramid addPyramid(Planner& planner, const Plane& luma);

}  // namespace ispd
