#include "isp/motion/pyramid.h"

#include <algorithm>

#include "isp/pipeline/planner.h"

namespace ispd {

Pyramid Pyramid::aged(int frames) const {
  Pyramid older = *this;
  for (Plane& level : older.levels)
    level = level.aged(frames);
  return older;
}

Pyramid addPyramid(Planner& planner, const Plane& luma) {
  constexpr int kLeastSide = 8;
  const Planner::Naming naming(planner, "motion");
  Pyramid pyramid{{luma}};
  while (std::ssize(pyramid.levels) != planner.motion().levels) {
    const Plane fine = pyramid.levels.back();
    const Size size{divideUp(fine.size().width, 2), divideUp(fine.size().height, 2)};
    if (std::min(size.width, size.height) < kLeastSide)
      break;
    pyramid.levels.push_back(planner.addPlane(size, 1));
    planner.addPass(
        {.kernel = "halve", .work = {.points = true}, .src = {fine}, .dst = {pyramid.levels.back()}});
  }
  return pyramid;
}

}  // namespace ispd
