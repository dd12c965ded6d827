#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "daemon/base/retry.h"
#include "daemon/base/snapshot.h"
#include "daemon/base/wakeup.h"
#include "daemon/settings/job.h"

namespace ispd {

struct SinkStatus {
  std::string name;
  OutputFormat format;
  bool wantsFrames = true;
  bool hasReader = false;
  bool dead = false;  ///< It has failed for good.
  uint64_t dropped = 0;
  std::string problem;
  std::optional<compute::MemoryPath> path;  ///< How the last frame came into a buffer of the sink's.
};

/// Runs a sink by its policy, on a thread of its own, so that none holds up another. Any thread may call it.
class SinkRunner {
public:
  /// Opens a sink that cannot reopen, or throws. `demand` is rung when `wantsFrames` changes.
  SinkRunner(Output output, bool realTime, const Wakeup& demand);
  SinkRunner(const SinkRunner&) = delete;
  SinkRunner& operator=(const SinkRunner&) = delete;
  /// Without finish(), the frames in the queue are dropped.
  ~SinkRunner();

  SinkStatus status() const;

  /// Lets the sink choose its format for a picture. The first call starts the thread, and throws InputError
  /// if the sink's settings can never work.
  void offer(const StreamInfo& stream, const PictureInfo& picture);
  /// False if, even at the deadline, send() would have to wait.
  bool waitForRoom(Clock::time_point deadline);
  /// Where to render the next frame, if that is of the sink's format. Null if it has no room, or wants none.
  std::shared_ptr<Pages> acquireBuffer(const FrameFormat& format);
  /// Queues a frame, with a copy if it was rendered elsewhere. One in another format is dropped.
  void send(const FrameView& frame, compute::MemoryPath path);
  /// Says why no frames come, until the next one does.
  void showCaption(const std::string& caption);
  /// Drops the frames that wait, and does not show the last one again.
  void forgetPictures();
  /// Writes what is queued and closes the sink, or throws why it failed. A stop signal cuts a stuck wait
  /// short.
  void finish();

private:
  struct Offer {
    StreamInfo stream;
    PictureInfo picture;
    int number = 0;
  };

  // The caller of these holds the mutex.
  bool claimBuffer(const FrameFormat& format);
  bool waitUnlessStuck(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition);

  // These run on the sink's thread.
  void run();
  void serve(const Offer& offer, bool last);
  void fail(const std::exception& error, bool badSettings);
  void writeNext();
  void writePlaceholder();
  void publish(const Offer& offer);

  const Wakeup& demand_;
  SinkPolicy policy_;

  // Only the sink's thread uses these.
  Output output_;
  Retry retry_;
  bool open_ = false;
  bool watched_ = false;
  Clock::time_point repeatDue_;
  std::shared_ptr<FrameBufferPool> nextPool_;
  std::shared_ptr<FrameBuffer> shown_;
  FrameCopy placeholder_;
  std::string drawnCaption_;

  mutable std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  Wakeup wakeup_;
  SinkStatus status_;
  Offer offer_;
  int answered_ = 0;                       ///< The number of the last offer that the sink has seen.
  std::shared_ptr<FrameBufferPool> pool_;  ///< Null while the sink is closed.
  std::shared_ptr<FrameBuffer> filling_;   ///< The pipeline renders the next frame here.
  std::deque<std::shared_ptr<FrameBuffer>> queue_;
  bool hasFrames_ = false;  ///< One has been queued, which settles a fixed format.
  std::string caption_;
  bool streaming_ = false;   ///< A frame has come since the caption was set.
  bool forgetting_ = false;  ///< The sink has yet to be told of forgetPictures().
  std::optional<Clock::time_point> writingSince_;
  std::exception_ptr failure_;
  bool running_ = false;
  bool finishing_ = false;

  std::thread thread_;
};

}  // namespace ispd
