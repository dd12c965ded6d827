// Dense Lucas-Kanade flow. Each window solves for the one shift that best explains its brightness changes,
// given its gradients. That holds for about a pixel, so it runs from the coarsest level of a pyramid to the
// finest.

#include "isp/motion/flow.h"

#include <algorithm>
#include <array>
#include <utility>

#include "isp/pipeline/planner.h"

namespace ispd {
namespace {

constexpr int kMedianRadius = 2;

/// On a small level a GPU mostly waits. There it pays to take two steps in a launch, though the halo doubles.
int stepsInLaunch(Size cells, int radius) {
  return cells.area() <= 10'000 && radius <= 2 ? 2 : 1;
}

Work workFor(Size cells, int radius, int steps) {
  using enum Work::Load;
  return {.halo = steps * (radius + kMedianRadius),
          .layers = 10,
          .points = true,
          .load = steps > 1                ? SolverOfSeveralSteps
                  : cells.area() <= 40'000 ? SmallSolver
                                           : LargeSolver};
}

/// See cl_kernels/flow_watch.h.
void watchForChange(Pass& pass, const HistorySearch& history, const Plane& fineFrom, const Plane& fineTo) {
  pass.reads.push_back({"fine_from", fineFrom});
  pass.reads.push_back({"fine_to", fineTo});
  pass.reads.push_back({"before", history.before, NamedPlane::kHint});
  pass.writes.push_back({"marks", history.marks});
  ++pass.work.layers;
}

}  // namespace

Flow addLucasKanadeFlow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel,
                        const HistorySearch* history) {
  const MotionSettings& settings = planner.motion();
  const int radius = (settings.window.value_or(9) + 1) / 4;
  // The damping keeps a cell's step to a few pixels, however small the stiffness.
  kernel::LucasKanadeParams params{.stiffness = settings.minEigenvalue.value_or(1) * kSquaredLevel,
                                   .damping = 1.0f / 64,
                                   .tolerance = 4 * 4 * kSquaredLevel};
  // No pass writes this, so it stays zero.
  Plane vectors = addVectorPlane(planner, {1, 1});
  vectors.at.setEncoding(1, 0);
  for (int level = from.coarsest(); level >= finestLevel; --level) {
    const Size size = from.levels[level].size();
    const Size cells{divideUp(size.width, 2), divideUp(size.height, 2)};
    params.pixel = static_cast<float>(1 << level);
    // The stiffness makes steps fall short, so they aim beyond. At the last level that would add noise.
    params.step_scale = level > finestLevel ? 1.3f : 1.1f;
    // The levels of a large frame have little noise, so after the coarsest one step each will do.
    const bool refines = history && finestLevel >= 2 && level < from.coarsest();
    const int iterations = settings.iterations.value_or(refines ? 1 : 2);
    std::array results{addVectorPlane(planner, cells), addVectorPlane(planner, cells)};
    for (int done = 0; done < iterations;) {
      const int steps = std::min(iterations - done, stepsInLaunch(cells, radius));
      params.seed_density = done == 0 ? 0.5f : 1;
      std::swap(results[0], results[1]);
      Pass pass{.kernel = "lucas_kanade",
                .defines = {{"RADIUS", radius}, {"TO_HISTORY", history != nullptr}, {"STEPS", steps}},
                .work = workFor(cells, radius, steps),
                .src = {vectors},
                .dst = {results[0]},
                .reads = {{"from", from.levels[level]}, {"to", to.levels[level], history != nullptr}},
                .params = history ? KernelValue::live(history->steps.emplace_back(params))
                                  : KernelValue::fixed(params)};
      // Coarser levels cost next to nothing.
      if (history && history->marks && level <= finestLevel + 1) {
        pass.defines.emplace_back("MARK_SHIFT", finestLevel + 1 - level);
        if (level > finestLevel && done == 0)
          watchForChange(pass, *history, from.levels[finestLevel], to.levels[finestLevel]);
        else
          pass.reads.push_back({"marks", history->marks});
      }
      planner.addPass(std::move(pass));
      vectors = results[0];
      done += steps;
    }
  }
  return {vectors, flowGridOfSquares(static_cast<float>(2 << finestLevel))};
}

}  // namespace ispd
