#pragma once

#include <span>
#include <vector>

#include "isp/pipeline/succession.h"

namespace ispd {

/// Keeps the state of each frame in a pipeline, and takes it through the stages' prepare().
class Preparer {
public:
  explicit Preparer(const Graph& graph) : graph_(graph), frames_(graph.lag() + kFramesInFlight) {}

  void setMetering(const Metering& metering) { metering_ = metering; }
  Past& past() { return past_; }
  FrameState& stateOf(int64_t frame) { return frames_[frame % frames_.size()].state; }

  /// `statistics` is null if the graph does not measure.
  void start(int64_t frame, const FrameMetadata& metadata, const Statistics* statistics);
  /// Prepares each step for the frame that is at it in this tick.
  void prepare(std::span<const Step> steps, int64_t tick, FrameRange clip);

private:
  struct Frame {
    FrameState state;
    Statistics statistics;
  };

  void prepareStage(Stage& stage, FrameState& state, int64_t frame) const;

  const Graph& graph_;
  std::vector<Frame> frames_;
  Metering metering_;
  Past past_;
};

}  // namespace ispd
