#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "isp/control/controller.h"
#include "isp/pipeline/frame_state.h"
#include "isp/pipeline/migration.h"

namespace ispd {

/// The host's share of each frame in a pipeline: the algorithms decide its controls, and then each stage's
/// prepare() turns them into kernel arguments.
class Preparer {
public:
  /// What a clip has built up. It lasts until the next clip starts, so that another pipeline can take over.
  struct RunningState {
    IspController controller;
    /// For the outputs that apply controls of their own, by Branch::name.
    std::map<std::string, IspController> branchControllers;
    HistoryStarts historyStarts;
    int64_t measuredFrom = 0;  ///< The first frame with statistics.
    int64_t frames = 0;        ///< Set once the clip has ended.
  };

  explicit Preparer(const Graph& graph) : graph_(graph), frames_(graph.lag() + kFramesInFlight) {}

  void setCamera(const CameraSettings& camera) { camera_ = camera; }
  const CameraSettings& camera() const { return camera_; }
  RunningState& running() { return running_; }
  FrameState& stateOf(int64_t frame) { return frames_[frame % frames_.size()].state; }

  /// The controls that a clip would start with on this frame. Nothing is remembered.
  FrameControls preview(const FrameMetadata& metadata, const Statistics& statistics) const;
  /// `statistics` is null if the graph does not measure.
  void start(int64_t frame, const FrameMetadata& metadata, const Statistics* statistics);
  /// Prepares each step for the frame that is at it in this tick.
  void prepare(int64_t tick, FrameRange clip);
  /// With the frame's own statistics.
  SensorRequest finish(int64_t frame, const Statistics& statistics);

private:
  struct Frame {
    FrameState state;
    Statistics statistics;
  };

  /// What the stages of the first `steps` ask for, with their values of now.
  ChainSettings settingsOf(size_t steps) const;
  void prepareBranch(const Branch& branch, size_t step, FrameState state, int64_t frame);
  void prepareStage(Stage& stage, FrameState& state, int64_t frame);

  const Graph& graph_;
  std::vector<Frame> frames_;
  CameraSettings camera_;
  RunningState running_;
};

}  // namespace ispd
