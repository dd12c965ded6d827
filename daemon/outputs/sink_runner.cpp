#include "daemon/outputs/sink_runner.h"

#include <algorithm>
#include <utility>

#include "daemon/base/signals.h"
#include "daemon/outputs/placeholder.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;
using Overflow = SinkPolicy::Overflow;

/// Chromium restarts a stream that pauses for a second, so a live sink always gets something.
constexpr auto kRepeatPeriod = 125ms;
constexpr auto kLongestPause = 400ms;
/// A write that takes longer shows in the status.
constexpr auto kLongestWrite = 1s;

}  // namespace

SinkRunner::SinkRunner(Output output, bool realTime, const Wakeup& demand)
    : demand_(demand),
      policy_(output.sink->policy()),
      output_(std::move(output)),
      retry_(output_.section.label()),
      open_(!policy_.reopens),
      status_{output_.section.label(), output_.format, !policy_.onDemand} {
  if (realTime && policy_.overflow == Overflow::Wait)
    policy_.overflow = Overflow::DropNewest;
  if (open_)
    config::withOrigin(output_.section.origin, [&] { output_.sink->open(); });
}

SinkRunner::~SinkRunner() {
  std::unique_lock lock(mutex_);
  queue_.clear();
  finishing_ = true;
  lock.unlock();
  wakeup_.ring();
  output_.sink->interrupt();
  if (thread_.joinable())
    thread_.join();
  output_.sink->close();
}

SinkStatus SinkRunner::status() const {
  const std::lock_guard lock(mutex_);
  SinkStatus status = status_;
  if (writingSince_ && Clock::now() - *writingSince_ > kLongestWrite)
    status.problem = "nothing takes its frames";
  return status;
}

void SinkRunner::offer(const StreamInfo& stream, const PictureInfo& picture) {
  std::unique_lock lock(mutex_);
  if (finishing_ || (policy_.fixedFormat && hasFrames_))
    return;
  offer_ = {stream, picture, offer_.number + 1};
  if (offer_.number == 1) {
    thread_ = std::thread(&SinkRunner::run, this);
    running_ = true;
  }
  wakeup_.ring();
  // A late answer costs a live sink only a second build of the pipeline, but would cost a file its first
  // frames.
  const auto answered = [&] { return !running_ || answered_ == offer_.number; };
  if (!changed_.wait_for(lock, 1s, answered) && policy_.fixedFormat)
    waitUnlessStuck(lock, answered);
  if (offer_.number == 1 && failure_)
    config::withOrigin(output_.section.origin, [&] { std::rethrow_exception(failure_); });
}

bool SinkRunner::waitForRoom(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  return policy_.overflow != Overflow::Wait ||
         changed_.wait_until(lock, deadline, [&] { return queue_.size() < policy_.queueDepth; });
}

std::shared_ptr<Pages> SinkRunner::acquireBuffer(const FrameFormat& format) {
  const std::lock_guard lock(mutex_);
  return claimBuffer(format) ? filling_->pages : nullptr;
}

void SinkRunner::send(const FrameView& frame, compute::MemoryPath path) {
  std::unique_lock lock(mutex_);
  const auto hasRoom = [&] { return queue_.size() < policy_.queueDepth; };
  if (policy_.overflow == Overflow::Wait)
    waitUnlessStuck(lock, hasRoom);
  if (!status_.wantsFrames || !pool_ || finishing_)
    return;
  if (filling_)
    status_.path = path;
  const bool dropsOldest = policy_.overflow == Overflow::DropOldest;
  if (!(hasRoom() || dropsOldest) || !claimBuffer(*frame.format)) {
    const bool fits = *frame.format == pool_->format();
    if (!dropsOldest && status_.dropped == 0)
      log::warning("{}: {}, so it loses frames", status_.name,
                   fits ? "it cannot keep up" : "the picture's format has changed");
    status_.dropped += fits || policy_.fixedFormat;
    return;
  }
  std::shared_ptr<FrameBuffer> buffer = std::move(filling_);
  lock.unlock();
  buffer->assign(frame);
  lock.lock();
  if (!hasRoom()) {
    queue_.pop_front();
    ++status_.dropped;
  }
  queue_.push_back(std::move(buffer));
  hasFrames_ = streaming_ = true;
  wakeup_.ring();
}

void SinkRunner::showCaption(const std::string& caption) {
  const std::lock_guard lock(mutex_);
  caption_ = caption;
  streaming_ = false;
  filling_.reset();
}

void SinkRunner::forgetPictures() {
  const std::lock_guard lock(mutex_);
  status_.dropped += queue_.size();
  queue_.clear();
  filling_.reset();
  streaming_ = false;
  forgetting_ = true;
  wakeup_.ring();
}

void SinkRunner::finish() {
  std::unique_lock lock(mutex_);
  finishing_ = true;
  wakeup_.ring();
  const bool ended = waitUnlessStuck(lock, [&] { return !running_; });
  if (failure_ && !policy_.reopens)
    std::rethrow_exception(failure_);
  if (ended)
    output_.sink->finish();
  else if (!policy_.reopens)
    throw Error("{}: nothing takes its frames, so the last ones were not written", status_.name);
}

/// Returns whether `filling_` is now ready for a frame of this format.
bool SinkRunner::claimBuffer(const FrameFormat& format) {
  const bool suits = status_.wantsFrames && pool_ && pool_->format() == format;
  if (filling_ && !(suits && pool_->owns(*filling_)))
    filling_.reset();
  if (suits && !filling_)
    filling_ = pool_->take();
  if (suits && !filling_ && policy_.overflow == Overflow::DropOldest && !queue_.empty() &&
      pool_->owns(*queue_.front())) {
    filling_ = std::move(queue_.front());
    queue_.pop_front();
    ++status_.dropped;
  }
  return filling_ != nullptr;
}

/// Gives up when the queue has not moved for a while. For a file, it does so only after a stop signal.
bool SinkRunner::waitUnlessStuck(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition) {
  for (;;) {
    const size_t before = queue_.size();
    const bool mayGiveUp = (policy_.reopens && policy_.overflow != Overflow::Wait) || stopRequested();
    if (changed_.wait_for(lock, mayGiveUp ? 600ms : 100ms, condition))
      return true;
    if (mayGiveUp && queue_.size() == before)
      return false;
  }
}

void SinkRunner::run() {
  Offer offer;
  std::unique_lock lock(mutex_);
  while (running_) {
    const bool last = finishing_ && (queue_.empty() || !open_);
    if (offer.number != offer_.number)
      offer = offer_;
    const bool forgets = std::exchange(forgetting_, false);
    lock.unlock();
    if (forgets && open_)
      output_.sink->forgetPictures();
    try {
      if (open_ || (!last && Clock::now() >= retry_.due()))
        serve(offer, last);
    } catch (const InputError& error) {
      fail(error, answered_ == 0);
    } catch (const std::exception& error) {
      fail(error, false);
    }
    lock.lock();
    running_ = !last && !status_.dead;
    publish(offer);
    if (running_ && !finishing_ && (queue_.empty() || !open_)) {
      lock.unlock();
      wakeup_.waitUntil(open_ ? std::min(repeatDue_, Clock::now() + kRepeatPeriod) : retry_.due(),
                        open_ ? output_.sink->eventFd() : -1);
      lock.lock();
    }
  }
}

void SinkRunner::serve(const Offer& offer, bool last) {
  Sink& sink = *output_.sink;
  const bool opening = !open_;
  if (opening) {
    output_.format = sink.negotiate(offer.stream, offer.picture);
    sink.open();
    open_ = true;
  }
  sink.handleEvents();
  output_.format = sink.negotiate(offer.stream, offer.picture);
  // Beside those in the queue, one buffer is being written and one is being rendered.
  if (std::shared_ptr<FrameBufferPool> own = sink.frameBuffers())
    nextPool_ = std::move(own);
  else if (!nextPool_ || nextPool_->format() != output_.format.frame)
    nextPool_ = std::make_shared<FrameBufferPool>(output_.format.frame, policy_.queueDepth + 2);
  const bool readerLeft = std::exchange(watched_, sink.isWatched()) && !watched_;
  // The device would hand its old frames to the next reader.
  for (int i = 0; (opening || readerLeft || last) && i < sink.framesKept(); ++i)
    writePlaceholder();
  if (!last)
    writeNext();
  retry_.worked();
}

/// Called while `error` is being handled.
void SinkRunner::fail(const std::exception& error, bool badSettings) {
  {
    // Closing frees buffers that other programs may still be reading, so none must be filled again.
    const std::lock_guard lock(mutex_);
    pool_.reset();
  }
  output_.sink->close();
  open_ = watched_ = false;
  nextPool_.reset();
  shown_.reset();
  const std::lock_guard lock(mutex_);
  queue_.clear();
  if (badSettings || !policy_.reopens)
    failure_ = std::current_exception();
  else
    retry_.failed(error.what());
  status_.dead = !policy_.reopens;
  status_.problem = error.what();
}

void SinkRunner::writeNext() {
  std::unique_lock lock(mutex_);
  const bool fresh = !queue_.empty();
  if (fresh) {
    shown_ = std::move(queue_.front());
    queue_.pop_front();
  }
  const bool mayRepeat = policy_.placeholder && streaming_;
  if (shown_ && !((fresh || mayRepeat) && watched_ && shown_->format == output_.format.frame))
    shown_.reset();
  writingSince_ = Clock::now();
  lock.unlock();

  const bool isNew = fresh && shown_;
  if (!isNew && Clock::now() < repeatDue_)
    return;
  repeatDue_ = Clock::now() + (isNew ? kLongestPause : kRepeatPeriod);
  if (shown_)
    output_.sink->show(shown_);
  else if (policy_.placeholder)
    writePlaceholder();
}

void SinkRunner::writePlaceholder() {
  std::unique_lock lock(mutex_);
  const bool sameCaption = std::exchange(drawnCaption_, caption_) == caption_;
  lock.unlock();
  if (!sameCaption || placeholder_.format != output_.format.frame)
    placeholder_ = {output_.format.frame, drawPlaceholder(output_.format.frame, drawnCaption_)};
  output_.sink->write(placeholder_.view());
}

/// Shows the other threads what the sink's thread has found. The caller holds the mutex.
void SinkRunner::publish(const Offer& offer) {
  const bool wanted = !status_.dead && (watched_ || !policy_.onDemand);
  if (std::exchange(status_.wantsFrames, wanted) != wanted)
    demand_.ring();
  writingSince_.reset();
  status_.hasReader = watched_ && policy_.onDemand;
  status_.format = output_.format;
  if (open_)
    status_.problem.clear();
  pool_ = nextPool_;
  answered_ = offer.number;
  changed_.notify_all();
}

}  // namespace ispd
