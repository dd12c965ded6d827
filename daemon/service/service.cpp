#include "daemon/service/service.h"

#include <algorithm>

#include "daemon/config/factory.h"
#include "daemon/service/signals.h"
#include "daemon/service/state_folder.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;

/// The longest that the loop sleeps, and so how late it notices a resume or a missed signal.
constexpr auto kNap = 250ms;
constexpr const char* kStarting = "STARTING";
constexpr const char* kNoCamera = "NO CAMERA";

bool isRealTime(const Job& job) {
  return !job.source || job.source->isCamera() ||
         std::any_of(job.outputs.begin(), job.outputs.end(), std::mem_fn(&Output::isLive));
}

bool isHopeless(const Error& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr;
}

}  // namespace

Surroundings Surroundings::real(const Job& job) {
  return {[config = job.config] { return config::makeSource(config.source, config.sensor).source; },
          [request = job.device] { return compute::openDevice(request); }, ispd::timeSuspended,
          ispd::stopRequested, ispd::stateFolder()};
}

Service::Service(Job job, ServiceOptions options, Surroundings surroundings)
    : config_(std::move(job.config)),
      options_(std::move(options)),
      surroundings_(std::move(surroundings)),
      exposure_(job.exposure),
      onDemand_(job.onDemand),
      realTime_(isRealTime(job)),
      firstPicture_(job.picture),
      processor_(surroundings_.openDevice, options_.timing),
      feed_(surroundings_.makeSource, std::move(job.source), job.stream, exposure_,
            surroundings_.stateFolder),
      sinks_(std::move(job.outputs), realTime_, wakeup_),
      suspended_(surroundings_.timeSuspended()) {}

void Service::run() {
  sinks_.showCaption(kStarting);
  sinks_.offer(feed_.stream(), firstPicture_);
  while (!surroundings_.stopRequested() && frames_ != options_.frameLimit && !feed_.ended() &&
         sinks_.anyAlive()) {
    // Waiting for a camera or a reader is progress. A hung device keeps the loop from coming here.
    constexpr auto kLongestBuild = 10min;
    if (processor_.buildTime() < kLongestBuild)
      notifier_.progress();
    noticeResume();
    const bool wanted = isWanted();
    if (!wanted && warmedUp_ && !processor_.building())
      idle();
    else
      work(wanted);
  }
  Notifier::stopping();
  deliver(true);
  feed_.close();
}

bool Service::isWanted() {
  // Browsers close a camera and open it again at once.
  constexpr auto kLinger = 1s;
  const bool wanted = !onDemand_ || sinks_.wantFrames();
  if (wanted)
    lastWanted_ = Clock::now();
  return wanted || (streaming_ && Clock::now() < lastWanted_ + kLinger);
}

void Service::idle() {
  if (std::exchange(streaming_, false))
    log::info("no reader is left, so the camera is off");
  stopStream();
  sinks_.showCaption(kStarting);
  cameraRetry_.hurry();
  computeRetry_.hurry();
  report("Idle until a reader comes");
  notifier_.ready();
  wakeup_.waitUntil(Clock::now() + kNap);
}

void Service::work(bool wanted) {
  if (const Clock::time_point due = std::max(cameraRetry_.due(), computeRetry_.due()); Clock::now() < due) {
    const bool camera = due == cameraRetry_.due();
    report(camera ? "Waiting for the camera: " + cameraRetry_.problem()
                  : "Waiting for the compute device: " + computeRetry_.problem());
    notifier_.ready();
    wakeup_.waitUntil(std::min(due, Clock::now() + kNap));
    return;
  }
  if (!feed_.isOpen() && !connect())
    return;
  try {
    Pipeline* pipeline = pipelineForStream();
    if (pipeline && wanted)
      moveFrame(*pipeline);
  } catch (const Error& error) {
    if (feed_.ended())
      throw;
    processor_.release();
    recover(computeRetry_, error, "NO PICTURE");
  }
}

bool Service::connect() try {
  feed_.open();
  sinks_.offer(feed_.stream(), planChain(config_, feed_.stream()).plan.picture());
  return true;
} catch (const Error& error) {
  recover(cameraRetry_, error, kNoCamera);
  return false;
}

Pipeline* Service::pipelineForStream() {
  const StreamInfo& stream = feed_.stream();
  Recipe recipe{stream.format, stream.sensorName, sinks_.formats()};
  if (!processor_.building() && !processor_.hasPipelineFor(recipe)) {
    auto [stages, plan] = planChain(config_, stream);
    for (const OutputFormat& format : recipe.outputs)
      plan.addOutput(format);
    if (ExposureLoop::isNeeded(stream, exposure_))
      plan.useStatistics();
    if (options_.extendPlan)
      options_.extendPlan(plan, stream.format, stages);
    processor_.startBuild(std::move(recipe), std::move(plan));
  }
  if (!processor_.building())
    return processor_.pipelineFor(stream.format);

  const bool hasWork = streaming_ && processor_.pipelineFor(stream.format);
  if (!hasWork && processor_.buildTime() > 1s) {
    sinks_.showCaption(kStarting);
    report("Compiling kernels");
  }
  if (processor_.waitForBuild(hasWork ? 0ms : 50ms)) {
    deliver(true);
    processor_.takeBuild();
    warmedUp_ = true;
  }
  return processor_.pipelineFor(stream.format);
}

void Service::moveFrame(Pipeline& pipeline) {
  const std::span<uint8_t> buffer = pipeline.inputBuffer();
  std::optional<FrameMetadata> metadata;
  try {
    metadata = feed_.next(buffer);
  } catch (const Error& error) {
    if (!feed_.isCamera())
      throw;
    deliver(true);
    recover(cameraRetry_, error, kNoCamera);
    return;
  }
  notifier_.ready();
  if (!metadata)
    return;
  ++frames_;
  pipeline.setMetering(exposure_.metering);
  pipeline.submit(*metadata);
  deliver(false);

  const std::string stream =
      fmt::format("{} at {} fps", feed_.stream().format.describe(), toString(feed_.stream().fps));
  // In an outage, Retry speaks for the stream.
  if (!std::exchange(streaming_, true) && realTime_ && !cameraRetry_.inOutage() && !computeRetry_.inOutage())
    log::info("streaming {}", stream);
  cameraRetry_.worked();
  computeRetry_.worked();
  report(fmt::format("Streaming {} on {}", stream, pipeline.device().name));
}

void Service::deliver(bool endClip) {
  processor_.drain(endClip, [&](const Result& result) {
    feed_.expose(result);
    sinks_.send(result);
    if (options_.observe)
      options_.observe(result);
  });
}

void Service::stopStream() {
  feed_.close();
  processor_.release();
}

/// Called while `error` is being handled.
void Service::recover(Retry& retry, const Error& error, const char* caption) {
  // Settings that are refused at start end the run. Later, another camera may be plugged in.
  if (!realTime_ || (isHopeless(error) && !notifier_.isReady()))
    throw;
  feed_.close();
  streaming_ = false;
  sinks_.showCaption(caption);
  retry.failed(error.what());
}

void Service::noticeResume() {
  const Clock::duration suspended = surroundings_.timeSuspended();
  if (suspended - std::exchange(suspended_, suspended) < 500ms || !realTime_ || !streaming_)
    return;
  // Neither a sensor's settings nor a GPU's memory can be trusted to have survived.
  log::info("the machine has resumed, so the stream starts again");
  stopStream();
  streaming_ = false;
}

void Service::report(const std::string& activity) {
  std::vector<std::string> parts = sinks_.problems();
  parts.insert(parts.begin(), activity);
  notifier_.status(join(parts, "; "));
}

}  // namespace ispd
