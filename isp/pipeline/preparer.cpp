#include "isp/pipeline/preparer.h"

#include <utility>

#include "isp/control/noise_estimate.h"
#include "isp/pipeline/stage.h"

namespace ispd {

void Preparer::start(int64_t frame, const FrameMetadata& metadata, const Statistics* statistics) {
  auto& [state, kept] = frames_[frame % frames_.size()];
  const bool raw = graph_.input.isRaw();
  state = {.metadata = metadata, .sensor = &graph_.sensor, .metering = &metering_, .kelvin = past_.kelvin};
  state.transferPower = raw ? 1 : kDisplayPower;
  if (statistics) {
    kept = *statistics;
    state.statistics = &kept;
  }
  state.noise = NoiseModel(noiseOf(metadata, raw, graph_.sensor, state.statistics), graph_.input.pixel.model);
}

void Preparer::prepareStage(Stage& stage, FrameState& state, int64_t frame) const {
  state.framesBefore = frame - past_.startOf(&stage);
  stage.prepare(state);
}

void Preparer::prepare(std::span<const Step> steps, int64_t tick, FrameRange clip) {
  for (const Step& step : steps) {
    const int64_t frame = tick - step.lag;
    if (!clip.has(frame))
      continue;
    FrameState& state = stateOf(frame);
    state.framesAfter = 0;
    for (int64_t next = frame + 1; clip.has(next) && !stateOf(next).metadata.afterGap; ++next)
      ++state.framesAfter;
    if (step.stage)
      prepareStage(*step.stage, state, frame);
    for (const std::vector<Stage*>& branch : step.branches) {
      FrameState copy = state;
      for (Stage* stage : branch)
        prepareStage(*stage, copy, frame);
    }
    if (step.lag == 0 && std::exchange(past_.kelvin, state.kelvin) != state.kelvin)
      past_.kelvinSetter = step.stage;
  }
}

}  // namespace ispd
