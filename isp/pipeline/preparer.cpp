#include "isp/pipeline/preparer.h"

#include "isp/pipeline/stage.h"

namespace ispd {

ChainSettings Preparer::settingsOf(size_t steps) const {
  ChainSettings settings;
  for (const Step& step : std::span(graph_.steps).first(steps)) {
    for (const Stage* stage : step.stages)
      stage->configure(settings);
  }
  return settings;
}

FrameControls Preparer::preview(const FrameMetadata& metadata, const Statistics& statistics) const {
  FrameControls controls = IspController().prepare(
      {graph_.input, graph_.sensor, settingsOf(graph_.steps.size()), camera_, &statistics}, metadata);
  controls.shading = nullptr;  // The table went with the controller.
  return controls;
}

void Preparer::start(int64_t frame, const FrameMetadata& metadata, const Statistics* statistics) {
  auto& [state, kept] = frames_[frame % frames_.size()];
  if (statistics)
    statistics = &(kept = *statistics);
  state = {running_.controller.prepare(
      {graph_.input, graph_.sensor, settingsOf(graph_.steps.size()), camera_, statistics}, metadata)};
  state.sensor = &graph_.sensor;
  state.statistics = statistics;
  state.transferPower = graph_.input.isRaw() ? 1 : kDisplayPower;
  state.noise = NoiseModel(state.sensorNoise, graph_.input.pixel.model);
}

SensorRequest Preparer::finish(int64_t frame, const Statistics& statistics) {
  return running_.controller.process(
      {graph_.input, graph_.sensor, settingsOf(graph_.steps.size()), camera_, &statistics}, stateOf(frame));
}

void Preparer::prepareStage(Stage& stage, FrameState& state, int64_t frame) {
  const auto start = running_.historyStarts.find(&stage);
  state.framesBefore = frame - (start == running_.historyStarts.end() ? 0 : start->second);
  stage.prepare(state);
}

void Preparer::prepareBranch(const Branch& branch, size_t step, FrameState state, int64_t frame) {
  ChainSettings own;
  ChainSettings all = settingsOf(step + 1);
  for (const Stage* stage : branch.stages) {
    stage->configure(own);
    stage->configure(all);
  }
  if (!own.empty()) {
    const float lift = state.lift, desaturation = state.desaturation;
    // AWB's result depends on all that it has seen, so one that started later would not agree with the
    // chain's.
    const auto chains = settingsOf(graph_.steps.size()).balance;
    const bool sharesAwb = own.balance && !own.balance->gains && chains && !chains->gains;
    if (sharesAwb)
      all.balance->gains = state.balance;
    static_cast<FrameControls&>(state) = running_.branchControllers[branch.name].prepare(
        {graph_.input, graph_.sensor, all, camera_, state.statistics}, state.metadata);
    if (sharesAwb)
      state.desaturation = desaturation;
    // Square roots must be squared with the lift that they were taken with.
    if (state.noise.scale().black > 0)
      state.lift = lift;
  }
  for (Stage* stage : branch.stages)
    prepareStage(*stage, state, frame);
}

void Preparer::prepare(int64_t tick, FrameRange clip) {
  for (size_t index = 0; index < graph_.steps.size(); ++index) {
    const Step& step = graph_.steps[index];
    const int64_t frame = tick - step.lag;
    if (!clip.has(frame))
      continue;
    FrameState& state = stateOf(frame);
    state.framesAfter = 0;
    for (int64_t next = frame + 1; clip.has(next) && !stateOf(next).metadata.afterGap; ++next)
      ++state.framesAfter;
    for (Stage* stage : step.stages)
      prepareStage(*stage, state, frame);
    for (const Branch& branch : step.branches)
      prepareBranch(branch, index, state, frame);
  }
}

}  // namespace ispd
