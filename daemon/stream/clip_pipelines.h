#pragma once

#include <array>
#include <optional>

#include "daemon/stream/processor.h"

namespace ispd {

/// The pipeline that a file goes through: day's or night's, as `day_night` decides from the frames. No filter
/// or lamp is switched.
class ClipPipelines {
public:
  /// Takes the job's plan, and builds the first pipeline. The job must outlive it.
  ClipPipelines(Job& job, Processor::PlanExtender extendPlan, Timing timing);

  Pipeline& current();
  /// For each frame, once it lies in current()'s input. Returns whether it is for the other pipeline.
  bool wantsSwitch(std::span<const uint8_t> frame, const FrameMetadata& metadata);
  /// Carries on in the other pipeline. This one's clip must have been ended and received.
  void switchOver();
  void observe(const Result& result);

  /// Of the frames since the last switch.
  TimingReport report() { return timingReport(current(), job_.stream.format, times_); }

private:
  Job& job_;
  Processor::PlanExtender extendPlan_;
  Timing timing_;
  std::shared_ptr<compute::Device> device_;
  std::optional<Setup> setup_;  ///< Empty with no `day_night` section.
  DayNightSwitch switch_;
  bool night_ = false;
  bool started_ = false;
  bool hasHistory_ = false;
  std::array<std::unique_ptr<Pipeline>, 2> pipelines_;  ///< Day's and night's, once they are needed.
  PassTimes times_;
};

}  // namespace ispd
