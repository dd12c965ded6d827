#include "daemon/stream/clip_pipelines.h"

#include <utility>

#include "daemon/stream/day_night_loop.h"
#include "isp/control/algorithm.h"

namespace ispd {

ClipPipelines::ClipPipelines(Job& job, Processor::PlanExtender extendPlan, Timing timing)
    : job_(job),
      extendPlan_(std::move(extendPlan)),
      timing_(timing),
      device_(compute::openDevice(job.device)) {
  if (!job.config.dayNight.settings.empty()) {
    setup_ = Setup::make(job.config, job.stream);
    switch_.configure(setup_->dayNight.switching);
    night_ = switch_.isNight();
  }
  current();
}

Pipeline& ClipPipelines::current() {
  std::unique_ptr<Pipeline>& pipeline = pipelines_.at(night_);
  if (pipeline)
    return *pipeline;
  const Setup* setup = !setup_ ? nullptr : night_ ? setup_->night.get() : &*setup_;
  PlannedChain chain = setup ? setup->plan() : std::move(job_.chain);
  for (size_t i = 0; setup && i < job_.outputs.size(); ++i)
    chain.plan.addOutput(job_.outputs[i].format);
  extendPlan_(chain.plan, job_.stream.format, chain.stages);
  pipeline = std::make_unique<Pipeline>(device_, std::move(chain.plan));
  pipeline->setTiming(timing_);
  pipeline->setCamera({setup ? setup->exposure : job_.exposure});
  return *pipeline;
}

bool ClipPipelines::wantsSwitch(std::span<const uint8_t> frame, const FrameMetadata& metadata) {
  hasHistory_ = std::exchange(started_, true);
  if (!hasHistory_ && switch_.isAutomatic())
    switch_.update(rehearse(current(), frame, metadata), metadata.timestampNs);
  return switch_.isNight() != night_;
}

void ClipPipelines::switchOver() {
  Pipeline& old = current();
  night_ = !night_;
  times_ = {};
  if (hasHistory_)
    current().takeOver(old);
}

void ClipPipelines::observe(const Result& result) {
  if (!result.passMs.empty())
    times_.add(result.passMs);
  if (result.controls)
    switch_.update(result.controls->ambient, result.controls->metadata.timestampNs);
}

}  // namespace ispd
