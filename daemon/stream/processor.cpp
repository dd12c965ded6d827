#include "daemon/stream/processor.h"

#include "isp/pipeline/pass_runner.h"

namespace ispd {

Pipeline* Processor::pipelineFor(const FrameFormat& input) const {
  return current_ && current_->key.topology().input == input ? current_->pipeline.get() : nullptr;
}

Plan Processor::planFor(const Setup& setup, const PipelineKey& key, ViewOutputs& views) const {
  PlannedChain chain = setup.plan();
  for (const OutputFormat& format : key.outputs)
    chain.plan.addOutput(format);
  views = addViews(chain, setup.stream.format, key.views);
  if (extendPlan_)
    extendPlan_(chain.plan, setup.stream.format, chain.stages);
  return std::move(chain.plan);
}

void Processor::request(const PipelineKey& key) {
  if (building() || (current_ && (current_->key == key || current_->alsoServes == key)))
    return;
  buildKey_ = key;
  buildStart_ = Clock::now();
  buildAbandoned_ = false;
  const auto build = [this](Built built) {
    Plan plan = planFor(*built.key.setup, built.key, built.views);
    if (!built.device)
      built.device = openDevice_();
    built.pipeline = std::make_unique<Pipeline>(built.device, std::move(plan));
    return built;
  };
  next_ = std::async(std::launch::async, build, Built{key, current_ ? current_->device : nullptr});
}

bool Processor::finishBuild(Clock::duration timeout) {
  if (next_.wait_for(timeout) != std::future_status::ready)
    return false;
  if (buildAbandoned_) {
    next_ = {};
    return false;
  }
  Built built = next_.get();
  endClip();
  if (Pipeline* old = pipelineFor(built.key.topology().input))
    built.pipeline->takeOver(*old);
  current_.emplace(std::move(built));
  return true;
}

void Processor::keepForBuildKey() {
  if (current_)
    current_->alsoServes = buildKey_;
}

void Processor::precompile(const PipelineKey& key, bool shedding) {
  std::vector setups{key.setup};
  std::vector topologies{key.topology()};
  if (const auto& night = key.setup->night; night && night->topology != key.topology()) {
    setups.push_back(night);
    topologies.push_back(night->topology);
  }
  if (precompiling() && precompiled_.wait_for(Clock::duration{}) == std::future_status::ready) {
    if (precompiledFor_ == topologies)
      precompiled_.get();
    precompiled_ = {};
  }
  if (!current_ || building() || precompiling() || precompiledFor_ == topologies ||
      (!shedding && setups.size() == 1))
    return;
  precompiledFor_ = std::move(topologies);
  precompiled_ =
      std::async(std::launch::async, [this, key, setups, shedding, held = current_->device]() mutable {
        // The captures live as long as the future, and the device must be free to close before that.
        const std::shared_ptr<compute::Device> device = std::move(held);
        const auto compile = [&](const Setup& setup, const Preset& preset) {
          try {
            if (ViewOutputs views; !ending_)
              compileKernels(*device, planFor(setup.with(preset), key, views));
          } catch (const Error& error) {
            throw Error("cannot compile the preset '{}': {}", preset.name, error.what());
          }
        };
        for (size_t i = 0; setups.size() > 1 && i < setups.size(); ++i)
          compile(*setups[i], {i == 0 ? "day" : "night"});
        for (size_t i = 0; shedding && i < setups.size(); ++i) {
          for (const Preset& preset : setups[i]->presets)
            compile(*setups[i], preset);
        }
      });
}

void Processor::release() {
  lastReport_ = report();
  current_.reset();
  buildAbandoned_ = true;
  // An error may now be the old device's, so the presets are compiled again on the next one.
  if (precompiling())
    precompiledFor_.clear();
}

void Processor::endStream() {
  endClip();
  if (current_)
    current_->pipeline->releaseImports(true);
}

void Processor::drain() {
  while (current_ && current_->pipeline->pending()) {
    const Result& result = current_->pipeline->receive();
    if (!result.passMs.empty())
      current_->times.add(result.passMs);
    deliver_(result, current_->views);
  }
}

void Processor::endClip() {
  if (current_)
    current_->pipeline->endClip();
  drain();
}

void Processor::forgetPictures() {
  try {
    if (current_)
      current_->pipeline->forgetPictures();
  } catch (const Error&) {
    // They then go with the pipeline. If the device has failed for good, the next build says so.
    release();
  }
}

std::optional<TimingReport> Processor::report() const {
  return current_ ? timingReport(*current_->pipeline, current_->key.topology().input, current_->times)
                  : lastReport_;
}

}  // namespace ispd
