#pragma once

#include "daemon/base/retry.h"
#include "daemon/outputs/sink_group.h"
#include "daemon/stream/controller.h"
#include "daemon/stream/day_night_loop.h"
#include "daemon/stream/feed.h"
#include "daemon/stream/frame_meter.h"
#include "daemon/stream/notifier.h"
#include "daemon/stream/preset_chooser.h"
#include "daemon/stream/processor.h"

namespace ispd {

struct ServiceOptions {
  std::optional<uint64_t> frameLimit;
  bool timing = false;
  Processor::PlanExtender extendPlan;
  /// Sees each result after the sinks.
  std::function<void(const Result&)> observe;
  /// Drops what `observe` has kept, since a new privacy mask covers part of it.
  std::function<void()> forgetPictures;
  std::function<std::string()> makeInstanceFolder;
};

/// What the service meets outside the process, for tests to stand in for.
struct Dependencies {
  Feed::Factory makeSource;
  Processor::DeviceOpener openDevice;
  std::function<Clock::duration()> timeSuspended;
  std::function<bool()> stopRequested;
  std::string stateFolder;
  NightHardware::LineRequester requestLine = requestGpioLine;

  static Dependencies real(const Job& job);
};

/// Streams from a source to sinks in real time. With a camera or a live sink it outlasts their failures, and
/// the compute device's.
class Service {
public:
  /// Opens the files that it will write. The job is that of the merged layers.
  Service(Job job, Layers layers, ServiceOptions options, Dependencies dependencies);

  /// Returns when the stream ends, the limit is reached, a stop is requested or no sink is left.
  void run();
  /// Closes the sinks, and throws if one has failed for good. If run() is stuck, another thread may call it.
  void finish() { sinks_.finish(); }

  Remote& remote() { return controller_; }
  uint64_t frames() const { return frames_; }
  std::optional<TimingReport> timingReport() const { return processor_.report(); }

private:
  void step();
  bool isWanted();
  void idle();
  void work(bool wanted);
  bool waitForSinks();
  bool connect();
  void pickUpSetup();
  void followMasks();
  void accept();
  Pipeline* pipelineForStream();
  void handleBuildError(const Error& error);
  void goOnDespite(const Error& error);
  void applyLiveValues(const Pipeline& pipeline);
  void moveFrame(Pipeline& pipeline);
  void decideDayOrNight(Pipeline& pipeline, std::span<const uint8_t> frame, const FrameMetadata& metadata);
  void deliver(const Result& result, const ViewOutputs& views);
  void stopStream();
  void closeCamera();
  void recover(Retry& retry, const Error& error, const char* caption);
  void noticeResume();
  void report(const char* state, const std::string& activity);

  ServiceOptions options_;
  Dependencies dependencies_;
  ExposureSettings exposure_;
  /// With a camera or a live sink, the service does not wait for slow sinks, and does not give up.
  bool realTime_;
  PictureInfo firstPicture_;

  Notifier notifier_;
  Wakeup wakeup_;
  Processor processor_;
  Feed feed_;
  SinkGroup sinks_;
  Controller controller_;
  DayNightLoop dayNight_;
  PresetChooser presets_;
  std::shared_ptr<const Setup> wanted_;           ///< What the user asks for.
  std::shared_ptr<const Setup> applied_;          ///< The pipeline has this setup's live values.
  std::shared_ptr<const Setup> appliedToSource_;  ///< The source has this setup's.
  Polygons masks_;
  FrameMeter meter_;
  Clock::time_point nextTimings_;
  Retry cameraRetry_{"camera"};
  Retry computeRetry_{"compute device"};

  /// A pipeline has been built, so the next reader finds its kernels in the cache.
  bool warmedUp_ = false;
  bool streaming_ = false;
  uint64_t frames_ = 0;
  Clock::time_point lastWanted_;
  Clock::duration suspended_;
};

}  // namespace ispd
