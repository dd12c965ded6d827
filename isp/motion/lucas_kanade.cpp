#include "isp/motion/lucas_kanade.h"

#include <array>

#include "isp/pipeline/planner.h"

namespace ispd {
namespace {

constexpr int kMedianRadius = 2;

/// Mirrors cl_kernels/lucas_kanade.cl.
struct LucasKanadeParams {
  float seedDensity = 1;
  float pixel = 1;
  float stiffness = 0;
  float tolerance = 4 * 4 * kSquaredLevel;
  float slack = 1;
  /// The linearisation holds no further.
  float longestStep = 2;
};

}  // namespace

Flow addLucasKanadeFlow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel) {
  const MotionSettings& settings = planner.motion();
  const int radius = (settings.window.value_or(9) + 1) / 4;
  LucasKanadeParams params{.stiffness = settings.minEigenvalue.value_or(1) * kSquaredLevel};
  // No pass writes this, so it stays zero.
  Plane vectors = addVectorPlane(planner, {1, 1});
  vectors.at.setEncoding(1, 0);
  for (int level = from.coarsest(); level >= finestLevel; --level) {
    const Size size = from.levels[level].size();
    const Size cells{divideUp(size.width, 2), divideUp(size.height, 2)};
    const std::array results{addVectorPlane(planner, cells), addVectorPlane(planner, cells)};
    const int iterations = settings.iterations.value_or(3);
    // Each step takes the median of the one before, which leaves one more for the end.
    for (int step = 0; step < iterations + (level == finestLevel); ++step) {
      params.seedDensity = step == 0 ? 0.5f : 1;
      params.pixel = static_cast<float>(1 << level);
      if (step == iterations)
        params.longestStep = 0;
      planner.addPass({.kernel = "lucas_kanade",
                       .defines = {{"RADIUS", radius}},
                       .work = {.halo = radius + kMedianRadius, .layers = 7, .points = true},
                       .src = {vectors},
                       .dst = {results[step % 2]},
                       .reads = {{"from", from.levels[level]}, {"to", to.levels[level]}},
                       .params = KernelValue::fixed(params)});
      vectors = results[step % 2];
    }
  }
  return {vectors, FlowGrid::ofSquares(static_cast<float>(2 << finestLevel))};
}

}  // namespace ispd
