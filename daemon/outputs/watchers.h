#pragma once

#include <deque>
#include <mutex>

#include "daemon/outputs/views.h"

namespace ispd {

/// Hands frames to the Watches. All but add() is for the frame loop.
class Watchers {
public:
  std::shared_ptr<Watch> add(const WatchOptions& options);

  /// None if nobody watches.
  Views wanted();
  /// Starts the watches that a pipeline with these views can serve. Calls `endClip` first if one asks for it.
  void admit(Views rendered, const std::function<void()>& endClip);
  /// Ends the watches that need any of these views. Their next() throws Error with the reason.
  void refuse(Views lacking, const std::string& reason);
  /// For each frame that is submitted.
  void noteInput(const FrameView& frame);
  /// For each frame that comes out.
  void offer(const Result& result, const ViewOutputs& outputs, const StreamInfo& stream);
  /// For the frames that are lost with their pipeline.
  void forgetInputs() { inputs_.clear(); }
  /// Also drops the frames that the watches have yet to take.
  void forgetPictures();

private:
  class Queue;
  std::vector<std::shared_ptr<Queue>> queues();

  std::mutex mutex_;
  std::vector<std::weak_ptr<Queue>> queues_;
  std::deque<std::optional<FrameCopy>> inputs_;
};

}  // namespace ispd
