#include "isp/pipeline/pass_runner.h"

#include <algorithm>

#include "isp/pipeline/fitted_kernel.h"
#include "isp/pipeline/pass_order.h"
#include "isp/pipeline/tuned_launches.h"

namespace ispd {

void compileKernels(compute::Device& device, const Plan& plan) {
  compute::ProgramCache cache;
  const TunedLaunches tuned(device.info());
  const Graph graph = plan.compile();
  // The cache builds a source once while its kernel lives.
  std::vector<std::shared_ptr<compute::Kernel>> kernels;
  kernels.reserve(graph.passes.size());
  for (const Pass& pass : graph.passes)
    kernels.push_back(buildToFit(device, cache, pass, tuned.find(pass)).kernel);
}

PassRunner::PassRunner(compute::Device& device, compute::Queue& queue, const BufferPool& buffers,
                       std::span<const Pass> passes, std::optional<compute::DeviceKind> launchAs,
                       std::span<const LaunchConfig> configs)
    : device_(device), queue_(queue), buffers_(buffers) {
  compute::DeviceInfo target = device_.info();
  target.kind = launchAs.value_or(target.kind);
  compute::ProgramCache cache;
  const TunedLaunches tuned(target);
  for (const Pass& pass : passes) {
    const LaunchConfig config = configs.empty() ? tuned.find(pass) : configs[launchers_.size()];
    launchers_.emplace_back(device_, cache, pass, config, passesBefore(passes, launchers_.size()));
  }
  for (Times& times : times_) {
    times.timed.resize(launchers_.size());
    while (times.timers.size() < launchers_.size())
      times.timers.push_back(device_.createTimer());
  }
}

void PassRunner::launch(int64_t tick, FrameRange clip) {
  Times& times = times_[tick % kFramesInFlight];
  const auto due = [&](const Launcher& launcher) { return clip.has(tick - launcher.lag()); };
  const bool together = timing_ != Timing::Passes && std::ranges::all_of(launchers_, due);
  times.frameTimed = together && timing_ == Timing::Frame;
  batch_.clear();
  for (size_t i = 0; i < launchers_.size(); ++i) {
    Launcher& launcher = launchers_[i];
    const int64_t frame = tick - launcher.lag();
    times.timed[i] = timing_ == Timing::Passes && due(launcher);
    if (together)
      batch_.push_back(launcher.bind(buffers_, frame));
    else if (due(launcher))
      launcher.launch(queue_, buffers_, frame, times.timed[i] ? times.timers[i].get() : nullptr);
  }
  if (times.frameTimed)
    flushCache();
  if (!batch_.empty())
    queue_.launch(batch_, times.frameTimed ? times.timers.front().get() : nullptr);
}

void PassRunner::flushCache() {
  if (device_.info().kind == compute::DeviceKind::Cpu)
    return;
  // Several times the largest cache of its kind.
  const size_t megabytes = device_.info().kind == compute::DeviceKind::DiscreteGpu ? 256 : 32;
  if (!cacheFiller_)
    cacheFiller_ = device_.createBuffer(megabytes << 20);
  queue_.clear(*cacheFiller_);
}

void PassRunner::report(int64_t tick, Result& result) const {
  const Times& times = times_[tick % kFramesInFlight];
  result.frameMs = times.frameTimed ? std::optional(times.timers.front()->milliseconds()) : std::nullopt;
  result.passMs.resize(timing_ == Timing::Passes ? launchers_.size() : 0);
  for (size_t i = 0; i < result.passMs.size(); ++i)
    result.passMs[i] = times.timed[i] ? times.timers[i]->milliseconds() : 0;
}

}  // namespace ispd
