#include "isp/motion/pyramid.h"

#include <algorithm>

#include "isp/pipeline/planner.h"

namespace ispd {
namespace {

Size halved(Size size) {
  return {divideUp(size.width, 2), divideUp(size.height, 2)};
}

}  // namespace

int pyramidLevels(const Planner& planner, Size size) {
  const std::optional<int> most = planner.motion().levels;
  const auto shorterSide = [&] { return std::min(size.width, size.height); };
  // A large frame can spare a last level that serves only motion of well over 100 pixels.
  const int leastSide = !most && shorterSide() > 1024 ? 10 : 8;
  int count = 1;
  for (size = halved(size); count != most && shorterSide() >= leastSide; size = halved(size))
    ++count;
  return count;
}

Pyramid extendPyramid(Planner& planner, Pyramid pyramid, int count, int finestLevel) {
  const Planner::Naming naming(planner, "motion");
  for (int level = pyramid.coarsest() + 1; level < count; level += 2) {
    const Size size = halved(pyramid.levels.back().size());
    const Plane half =
        level > 1 || std::min(finestLevel, count - 1) < 2 ? planner.addPlane(size, 1) : Plane{};
    const Plane quarter = planner.addPlane(halved(size), 1);
    Pass pass{.kernel = "quarter",
              .work = {.points = true, .load = Work::Load::Downsampling},
              .src = {pyramid.levels.back()},
              .dst = {quarter}};
    if (half)
      pass.writes = {{"halved", half}};
    planner.addPass(std::move(pass));
    pyramid.levels.insert(pyramid.levels.end(), {half, quarter});
  }
  pyramid.levels.resize(count);
  return pyramid;
}

Pyramid addPyramid(Planner& planner, const Plane& luma, int finestLevel) {
  return extendPyramid(planner, {{luma}}, pyramidLevels(planner, luma.size()), finestLevel);
}

}  // namespace ispd
