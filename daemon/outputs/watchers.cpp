#include "daemon/outputs/watchers.h"

#include <algorithm>
#include <condition_variable>

#include "isp/base/error.h"
#include "isp/control/algorithm.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

class Watchers::Queue final : public Watch {
public:
  explicit Queue(WatchOptions wanted) : options(std::move(wanted)) {
    for (const View view : options.views)
      views.set(indexOf(view));
  }

  std::shared_ptr<const Snapshot> next(std::chrono::milliseconds timeout) override {
    std::unique_lock lock(mutex_);
    waiting_ = true;
    if (!filled_.wait_for(lock, timeout, [&] { return !snapshots_.empty() || refusal_; }))
      return nullptr;
    if (refusal_)
      throw Error("cannot render the picture: {}", *refusal_);
    waiting_ = false;
    std::shared_ptr<const Snapshot> snapshot = std::move(snapshots_.front());
    snapshots_.pop_front();
    return snapshot;
  }

  uint64_t missed() const override {
    const std::lock_guard lock(mutex_);
    return missed_;
  }

  bool hasRoom() const {
    const std::lock_guard lock(mutex_);
    return started && snapshots_.size() < options.queue && (waiting_ || options.queue > 1);
  }

  /// Null for a frame that it does not get.
  void put(std::shared_ptr<const Snapshot> snapshot) {
    const std::lock_guard lock(mutex_);
    if (snapshot)
      snapshots_.push_back(std::move(snapshot));
    else
      missed_ += started && options.queue > 1;
    filled_.notify_all();
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    missed_ += options.queue > 1 ? snapshots_.size() : 0;
    snapshots_.clear();
  }

  void refuse(const std::string& reason) {
    const std::lock_guard lock(mutex_);
    refusal_ = reason;
    filled_.notify_all();
  }

  const WatchOptions options;
  Views views;
  bool started = false;  ///< Only the frame loop uses it.

private:
  mutable std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<std::shared_ptr<const Snapshot>> snapshots_;
  bool waiting_ = false;
  uint64_t missed_ = 0;
  std::optional<std::string> refusal_;
};

std::shared_ptr<Watch> Watchers::add(const WatchOptions& options) {
  if (options.views.empty() || options.queue == 0)
    throw InputError("a watch needs a view, and room for a frame");
  auto queue = std::make_shared<Queue>(options);
  const std::lock_guard lock(mutex_);
  queues_.push_back(queue);
  return queue;
}

std::vector<std::shared_ptr<Watchers::Queue>> Watchers::queues() {
  const std::lock_guard lock(mutex_);
  std::erase_if(queues_, [](const auto& queue) { return queue.expired(); });
  std::vector<std::shared_ptr<Queue>> alive;
  for (const std::weak_ptr<Queue>& queue : queues_) {
    if (std::shared_ptr<Queue> held = queue.lock())
      alive.push_back(std::move(held));
  }
  return alive;
}

Views Watchers::wanted() {
  Views views;
  for (const auto& queue : queues())
    views |= queue->views;
  return views;
}

void Watchers::admit(Views rendered, const std::function<void()>& endClip) {
  for (const auto& queue : queues()) {
    if (queue->started || (queue->views & ~rendered).any())
      continue;
    if (queue->options.startClip)
      endClip();
    queue->started = true;
  }
}

void Watchers::refuse(Views lacking, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  std::erase_if(queues_, [&](const std::weak_ptr<Queue>& weak) {
    const std::shared_ptr<Queue> queue = weak.lock();
    const bool refused = queue && (queue->views & lacking).any();
    if (refused)
      queue->refuse(reason);
    return refused;
  });
}

void Watchers::forgetPictures() {
  forgetInputs();
  for (const auto& queue : queues())
    queue->clear();
}

void Watchers::noteInput(const FrameView& frame) {
  std::optional<FrameCopy>& input = inputs_.emplace_back();
  for (const auto& queue : queues()) {
    if (!input && queue->views[indexOf(View::Raw)] && queue->hasRoom())
      input.emplace().assign(frame);
  }
}

void Watchers::offer(const Result& result, const ViewOutputs& outputs, const StreamInfo& stream) {
  const std::optional<FrameCopy> input = std::move(inputs_.front());
  inputs_.pop_front();
  for (const auto& queue : queues()) {
    if (!queue->hasRoom() || (queue->views[indexOf(View::Raw)] && !input)) {
      queue->put(nullptr);
      continue;
    }
    const auto snapshot = std::make_shared<Snapshot>(Snapshot{.stream = stream});
    for (const View view : queue->options.views) {
      std::optional<FrameCopy>& copy = snapshot->views.emplace_back(view == View::Raw ? input : std::nullopt);
      if (const std::optional<size_t>& index = outputs[indexOf(view)])
        copy.emplace().assign(result.frames.at(*index));
    }
    if (const FrameControls* state = result.controls) {
      snapshot->black = state->black;
      snapshot->white = state->white;
      snapshot->balance = state->balance;
      snapshot->kelvin = state->kelvin;
      snapshot->digitalGain = state->digitalGain;
    }
    queue->put(snapshot);
  }
}

}  // namespace ispd
