#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "daemon/base/clock.h"
#include "daemon/outputs/watchers.h"
#include "daemon/settings/setup.h"
#include "daemon/stream/timing_report.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

/// What a pipeline is built for. Of the setup, only the topology counts, and what a view shows of it.
struct PipelineKey {
  std::shared_ptr<const Setup> setup;
  std::vector<OutputFormat> outputs;
  Views views;

  const Topology& topology() const { return setup->topology; }
  bool operator==(const PipelineKey& other) const {
    return topology() == other.topology() && outputs == other.outputs && views == other.views &&
           (!views[static_cast<size_t>(View::Saved)] || setup->savedValues == other.setup->savedValues);
  }
};

/// Holds the compute device and the pipeline. A new pipeline is built in the background while the old one
/// works.
class Processor {
public:
  using DeviceOpener = std::function<std::shared_ptr<compute::Device>()>;
  /// Adds outputs to a plan, after those of the sinks and the views. It is called in the background.
  using PlanExtender =
      std::function<void(Plan&, const FrameFormat& input, const std::vector<config::Section>& stages)>;
  using Delivery = std::function<void(const Result&, const ViewOutputs&)>;

  /// `extendPlan` may be empty.
  Processor(DeviceOpener openDevice, PlanExtender extendPlan, Delivery deliver)
      : openDevice_(std::move(openDevice)),
        extendPlan_(std::move(extendPlan)),
        deliver_(std::move(deliver)) {}
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;
  ~Processor() { ending_ = true; }

  /// Null unless there is a pipeline that takes such frames.
  Pipeline* pipelineFor(const FrameFormat& input) const;
  /// Null while there is no pipeline.
  const PipelineKey* key() const { return current_ ? &current_->key : nullptr; }
  /// What the pipeline renders, and the one that is being built will too. There must be a pipeline.
  Views lastingViews() const { return building() ? key()->views & buildKey_.views : key()->views; }

  /// Starts a build, unless one is under way or the pipeline serves this key.
  void request(const PipelineKey& key);
  bool building() const { return next_.valid(); }
  /// Of the last build that was started.
  const PipelineKey& buildKey() const { return buildKey_; }
  Clock::duration buildTime() const { return building() ? Clock::now() - buildStart_ : Clock::duration{}; }
  /// Waits for the build, and returns whether it has replaced the pipeline and taken over its history. If it
  /// has failed, this throws why and changes nothing.
  bool finishBuild(Clock::duration timeout);
  /// Lets the pipeline serve the key of the failed build, which asked for fewer views.
  void keepForBuildKey();

  /// Compiles the day and the night of the key's setup into the kernel cache, and with `shedding` their
  /// presets, in the background, once for each topology. A later call throws if that has failed. There must
  /// be a pipeline.
  void precompile(const PipelineKey& key, bool shedding);
  bool precompiling() const { return precompiled_.valid(); }

  /// Closes the device. Whatever is being built on it will be discarded.
  void release();
  /// Delivers every result that is due.
  void drain();
  /// Delivers those that stages hold back too. The next frame has no history.
  void endClip();
  /// Drops the frames that stages hold back, and their history.
  void forgetPictures();
  /// Ends the clip and lets go of the camera's buffers. Call it before the camera is closed.
  void endStream();

  /// Of the present pipeline, or else the last one.
  std::optional<TimingReport> report() const;

private:
  struct Built {
    PipelineKey key;
    std::shared_ptr<compute::Device> device;
    ViewOutputs views;
    std::unique_ptr<Pipeline> pipeline;
    PassTimes times;
    std::optional<PipelineKey> alsoServes;
  };

  Plan planFor(const Setup& setup, const PipelineKey& key, ViewOutputs& views) const;

  DeviceOpener openDevice_;
  PlanExtender extendPlan_;
  Delivery deliver_;
  std::optional<Built> current_;
  std::optional<TimingReport> lastReport_;
  PipelineKey buildKey_;
  Clock::time_point buildStart_;
  bool buildAbandoned_ = false;
  std::vector<Topology> precompiledFor_;
  std::atomic<bool> ending_ = false;
  std::future<Built> next_;
  std::future<void> precompiled_;
};

}  // namespace ispd
