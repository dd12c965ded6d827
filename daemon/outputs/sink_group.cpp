#include "daemon/outputs/sink_group.h"

#include <algorithm>

#include "isp/base/log.h"

namespace ispd {

SinkGroup::SinkGroup(std::vector<Output> outputs, bool realTime, SinkContext context, const Wakeup& demand) {
  context.mayHoldUpSource = !realTime && outputs.size() == 1;
  for (Output& output : outputs) {
    context.name = output.section.label();
    output.sink->joinService(context);
    runners_.emplace_back(std::move(output), realTime, demand);
  }
}

void SinkGroup::offer(const StreamInfo& stream, const PictureInfo& picture) {
  for (SinkRunner& runner : runners_)
    runner.offer(stream, picture);
}

bool SinkGroup::waitForRoom(Clock::time_point deadline) {
  return std::ranges::all_of(runners_, [&](SinkRunner& runner) { return runner.waitForRoom(deadline); });
}

std::vector<std::shared_ptr<Pages>> SinkGroup::acquireBuffers(const std::vector<OutputFormat>& formats) {
  std::vector<std::shared_ptr<Pages>> buffers(runners_.size());
  for (size_t i = 0; i < runners_.size(); ++i)
    buffers[i] = runners_[i].acquireBuffer(formats.at(i).frame);
  return buffers;
}

void SinkGroup::send(const Result& result) {
  for (size_t i = 0; i < runners_.size(); ++i)
    runners_[i].send(result.frames.at(i), result.paths.at(i));
}

void SinkGroup::showCaption(const std::string& caption) {
  for (SinkRunner& runner : runners_)
    runner.showCaption(caption);
}

void SinkGroup::forgetPictures() {
  for (SinkRunner& runner : runners_)
    runner.forgetPictures();
}

std::vector<SinkStatus> SinkGroup::status() const {
  std::vector<SinkStatus> sinks(runners_.size());
  std::ranges::transform(runners_, sinks.begin(), &SinkRunner::status);
  return sinks;
}

bool SinkGroup::anyAlive() const {
  const std::vector<SinkStatus> sinks = status();
  if (std::ranges::all_of(sinks, &SinkStatus::dead))
    return false;
  for (const SinkStatus& sink : sinks) {
    if (sink.dead)
      log::warnOnce("{}: {}; going on without it", sink.name, sink.problem);
  }
  return true;
}

void SinkGroup::finish() {
  std::call_once(finished_, [this] {
    for (SinkRunner& runner : runners_) {
      try {
        runner.finish();
      } catch (const std::exception&) {
        failure_ = failure_ ? failure_ : std::current_exception();
      }
    }
  });
  if (failure_)
    std::rethrow_exception(failure_);
}

}  // namespace ispd
