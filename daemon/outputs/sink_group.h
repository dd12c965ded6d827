#pragma once

#include <deque>
#include <mutex>

#include "daemon/outputs/sink_runner.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

/// All the sinks of a service, in the order of a result's frames. See SinkRunner for each call.
class SinkGroup {
public:
  /// `context` holds what is the same for every sink.
  SinkGroup(std::vector<Output> outputs, bool realTime, SinkContext context, const Wakeup& demand);

  void offer(const StreamInfo& stream, const PictureInfo& picture);
  bool waitForRoom(Clock::time_point deadline);
  std::vector<std::shared_ptr<Pages>> acquireBuffers(const std::vector<OutputFormat>& formats);
  void send(const Result& result);
  void showCaption(const std::string& caption);
  void forgetPictures();
  std::vector<SinkStatus> status() const;

  /// Whether any sink is left. While one is, the failure of another is logged, once.
  bool anyAlive() const;
  /// Finishes every sink, and then throws the first failure. A second call waits for the first, and ends as
  /// it did.
  void finish();

private:
  std::deque<SinkRunner> runners_;
  std::once_flag finished_;
  std::exception_ptr failure_;
};

}  // namespace ispd
