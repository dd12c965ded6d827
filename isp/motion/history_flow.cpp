#include "isp/motion/history_flow.h"

#include <algorithm>

#include "isp/pipeline/planner.h"

namespace ispd {

Flow HistoryFlow::plan(Planner& planner, const Plane& history, const Plane& halvedHistory, int finestLevel) {
  const Planner::Naming naming(planner, "motion");
  const MotionSettings& settings = planner.motion();
  const Plane& luma = planner.picture().image.main;
  int count = pyramidLevels(planner, luma.size());
  finestLevel = std::min(settings.finestLevel.value_or(finestLevel), count - 1);
  // A plain mean aliases, but no longer shows once it has been filtered and halved again.
  const Plane halved = finestLevel >= 2 ? planner.halveWhereWritten(luma) : Plane{};
  // Four levels follow a thirtieth of the width in a frame, and anything faster is a blur.
  if (finestLevel >= 2 && !settings.levels)
    count = std::min(count, finestLevel + 4);
  const Pyramid from =
      extendPyramid(planner, halved ? Pyramid{{luma, halved}} : Pyramid{{luma}}, count, finestLevel);
  Pyramid to = extendPyramid(planner, halved ? Pyramid{{history, halvedHistory}} : Pyramid{{history}}, count,
                             finestLevel);
  // So many halvings leave no noise to speak of, and the last frame's serve as well.
  for (int level = std::max(finestLevel + 1, 4); finestLevel >= 2 && level < count; ++level)
    to.levels[level] = from.levels[level].aged(1);
  if (settings.method == MotionSettings::Method::Tvl1)
    return addTvl1Flow(planner, from, to, finestLevel);

  leastEigenvalue_ = settings.minEigenvalue.value_or(1);
  gate_.pixel = static_cast<float>(1 << finestLevel);
  const Size size = from.levels[finestLevel].size();
  const Plane vectors = addVectorPlane(planner, {divideUp(size.width, 2), divideUp(size.height, 2)});
  const HistorySearch search{steps_, vectors.aged(1),
                             finestLevel < from.coarsest() ? planner.addHalvedPlane(vectors, 1) : Plane{}};
  const Flow found = addLucasKanadeFlow(planner, from, to, finestLevel, &search);
  std::vector<NamedPlane> reads{{"from", from.levels[finestLevel]},
                                {"to", to.levels[finestLevel]},
                                {"before", search.before, NamedPlane::kHint}};
  if (search.marks)
    reads.push_back({"marks", search.marks});
  planner.addPass({.kernel = "flow_gate",
                   .defines = {{"MARK_SHIFT", 1}},
                   .work = {.halo = 6, .layers = 3, .points = true, .load = Work::Load::SmallSolver},
                   .src = {found.vectors},
                   .dst = {vectors},
                   .reads = reads,
                   .params = KernelValue::live(gate_)});
  return {vectors, found.grid};
}

void HistoryFlow::prepare(const PlaneNoise& noise, float level, float scale, float offset,
                          int64_t framesBefore) {
  // A halving's filter is wider than its 2x2, and leaves this much of what a plain mean would.
  constexpr float kFiltered = 0.36f;
  const auto varianceAt = [&](float pixel) {
    return pixel == 1 ? noise.midGrey : noise.midGrey * noise.correlation * kFiltered / (pixel * pixel);
  };
  // A young history has noise of its own, which a warp can fit too.
  const float noisy = 1 + 1.5f / static_cast<float>(std::max<int64_t>(framesBefore, 1));
  // Noise alone does not come near the limit, and a change of half a level does not show. In deep noise the
  // margin could hide motion that does, and then everything is searched.
  const float expected = noisy * varianceAt(gate_.pixel);
  const float margin = 0.6f * expected + 0.25f * level * level;
  const bool rests = framesBefore >= 2 && margin < 4 * level * level;
  for (kernel::LucasKanadeParams& step : steps_) {
    const float variance = varianceAt(step.pixel);
    step.stiffness = leastEigenvalue_ * level * level + 0.02f * variance;
    step.tolerance = 16 * level * level + 4 * variance;
    step.to_scale = scale;
    step.to_offset = offset;
    step.unchanged = rests ? expected + margin : -1;
  }
  // A vector has two degrees of freedom, so chance explains about two variances in each window of the solver.
  // The gate starts to open at half of these figures.
  const float variance = varianceAt(gate_.pixel) * (gate_.pixel == 1 ? noise.correlation : 2);
  gate_ = {
      gate_.pixel, scale, offset, 14 * noisy * variance, 26 * noisy * variance, framesBefore < 2 ? 1 : 4.0f};
}

}  // namespace ispd
