#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "daemon/service/clock.h"
#include "daemon/service/timing_report.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

/// What a pipeline is built for.
struct Recipe {
  FrameFormat input;
  std::string sensorName;
  std::vector<OutputFormat> outputs;

  bool operator==(const Recipe&) const = default;
};

/// Holds the compute device and the pipeline. A new pipeline is built on the side while the old one works.
class Processor {
public:
  using DeviceOpener = std::function<std::shared_ptr<compute::Device>()>;

  Processor(DeviceOpener openDevice, bool timing) : openDevice_(std::move(openDevice)), timing_(timing) {}

  /// Null unless there is a pipeline that takes such frames.
  Pipeline* pipelineFor(const FrameFormat& input) const;
  bool hasPipelineFor(const Recipe& recipe) const { return current_ && current_->recipe == recipe; }

  bool building() const { return next_.valid(); }
  Clock::duration buildTime() const { return building() ? Clock::now() - buildStart_ : Clock::duration{}; }
  void startBuild(Recipe recipe, Plan plan);
  bool waitForBuild(Clock::duration timeout) const;
  /// Puts the finished pipeline in the old one's place, or throws why there is none.
  void takeBuild();

  /// Lets go of the device. A build goes on.
  void release();

  /// Hands over every result that is due. With `endClip`, those that stages hold back are due too.
  void drain(bool endClip, const std::function<void(const Result&)>& deliver);

  /// Of the present pipeline, or else the last one.
  std::optional<TimingReport> report() const;

private:
  struct Built {
    Recipe recipe;
    std::shared_ptr<compute::Device> device;
    std::unique_ptr<Pipeline> pipeline;
    PassTimes times;
  };

  DeviceOpener openDevice_;
  bool timing_;
  std::optional<Built> current_;
  std::optional<TimingReport> lastReport_;
  std::future<Built> next_;
  Clock::time_point buildStart_;
};

}  // namespace ispd
