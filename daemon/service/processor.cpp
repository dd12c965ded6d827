#include "daemon/service/processor.h"

namespace ispd {

Pipeline* Processor::pipelineFor(const FrameFormat& input) const {
  return current_ && current_->recipe.input == input ? current_->pipeline.get() : nullptr;
}

void Processor::startBuild(Recipe recipe, Plan plan) {
  buildStart_ = Clock::now();
  next_ = std::async(
      std::launch::async,
      [this](Built built, Plan planned) {
        if (!built.device)
          built.device = openDevice_();
        built.pipeline = std::make_unique<Pipeline>(built.device, std::move(planned));
        built.pipeline->setTiming(timing_);
        return built;
      },
      Built{std::move(recipe), current_ ? current_->device : nullptr}, std::move(plan));
}

bool Processor::waitForBuild(Clock::duration timeout) const {
  return next_.wait_for(timeout) == std::future_status::ready;
}

void Processor::takeBuild() {
  current_.emplace(next_.get());
}

void Processor::release() {
  lastReport_ = report();
  current_.reset();
}

void Processor::drain(bool endClip, const std::function<void(const Result&)>& deliver) {
  if (!current_)
    return;
  if (endClip)
    current_->pipeline->endClip();
  while (current_->pipeline->pending()) {
    const Result& result = current_->pipeline->receive();
    if (timing_)
      current_->times.add(result.passMs);
    deliver(result);
  }
}

std::optional<TimingReport> Processor::report() const {
  return current_ ? timingReport(*current_->pipeline, current_->recipe.input, current_->times) : lastReport_;
}

}  // namespace ispd
