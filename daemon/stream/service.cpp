#include "daemon/stream/service.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "daemon/base/signals.h"
#include "daemon/settings/factory.h"
#include "daemon/stream/resolved_values.h"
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
         std::ranges::any_of(job.outputs, [](const Output& output) { return output.sink->policy().reopens; });
}

/// How long the machine has been suspended since it booted.
Clock::duration totalTimeSuspended() {
  timespec sinceBoot{};
  clock_gettime(CLOCK_BOOTTIME, &sinceBoot);
  return std::chrono::seconds(sinceBoot.tv_sec) + std::chrono::nanoseconds(sinceBoot.tv_nsec) -
         Clock::now().time_since_epoch();
}

}  // namespace

Dependencies Dependencies::real(const Job& job) {
  return {[config = job.config] { return config::makeSource(config.source, config.sensor); },
          [request = job.device] { return compute::openDevice(request); }, totalTimeSuspended,
          ispd::stopRequested, ispd::stateFolder()};
}

Service::Service(Job job, Layers layers, ServiceOptions options, Dependencies dependencies)
    : options_(std::move(options)),
      dependencies_(std::move(dependencies)),
      exposure_(job.exposure),
      realTime_(isRealTime(job)),
      firstPicture_(job.picture),
      processor_(dependencies_.openDevice, options_.extendPlan, std::bind_front(&Service::deliver, this)),
      feed_(dependencies_.makeSource, std::move(job.source), job.stream, exposure_,
            dependencies_.stateFolder),
      sinks_(std::move(job.outputs), realTime_,
             {.camera = job.stream.exposure.has_value(), .makeInstanceFolder = options_.makeInstanceFolder},
             wakeup_),
      controller_(std::move(layers), job.stream, wakeup_),
      dayNight_(controller_.wanted()->dayNight, dependencies_.requestLine),
      presets_(realTime_),
      appliedToSource_(controller_.wanted()),
      suspended_(dependencies_.timeSuspended()) {}

void Service::run() try {
  sinks_.showCaption(kStarting);
  sinks_.offer(feed_.stream(), firstPicture_);
  while (!dependencies_.stopRequested() && frames_ != options_.frameLimit && !feed_.ended() &&
         sinks_.anyAlive())
    step();
  controller_.close();
  Notifier::stopping();
  processor_.endStream();
  feed_.close();
} catch (...) {
  controller_.close();
  // The frames that wait for a sink cannot be taken again.
  try {
    sinks_.finish();
  } catch (const std::exception& error) {
    log::debug("a sink has failed too: {}", error.what());
  }
  throw;
}

void Service::step() {
  // Waiting for a camera or a reader is progress. A hung device keeps the loop from coming here.
  constexpr auto kLongestBuild = 10min;
  if (processor_.buildTime() < kLongestBuild)
    notifier_.progress();
  noticeResume();
  controller_.serveReloadSignal();

  pickUpSetup();
  const bool wanted = isWanted();
  if (!wanted && warmedUp_ && !processor_.building())
    idle();
  else
    work(wanted);
}

bool Service::isWanted() {
  // Browsers close a camera and open it again at once.
  constexpr auto kLinger = 1s;
  const bool wanted = !wanted_->onDemand || std::ranges::any_of(sinks_.status(), &SinkStatus::wantsFrames) ||
                      controller_.watchers().wanted().any();
  if (wanted)
    lastWanted_ = Clock::now();
  return wanted || (streaming_ && Clock::now() < lastWanted_ + kLinger);
}

void Service::idle() {
  if (streaming_)
    log::info("no reader is left, so the camera is off");
  else if (!notifier_.isReady())
    log::info("the camera is off until a reader comes");
  stopStream();
  sinks_.showCaption(kStarting);
  cameraRetry_.hurry();
  computeRetry_.hurry();
  accept();
  report("idle", "Idle until a reader comes");
  notifier_.ready();
  wakeup_.waitUntil(Clock::now() + kNap);
}

void Service::work(bool wanted) {
  if (const Clock::time_point due = std::max(cameraRetry_.due(), computeRetry_.due()); Clock::now() < due) {
    const bool camera = due == cameraRetry_.due();
    accept();
    report("waiting", camera ? "Waiting for the camera: " + cameraRetry_.problem()
                             : "Waiting for the compute device: " + computeRetry_.problem());
    notifier_.ready();
    wakeup_.waitUntil(std::min(due, Clock::now() + kNap));
    return;
  }
  if (!feed_.isOpen() && !connect())
    return;
  try {
    Pipeline* pipeline = pipelineForStream();
    if (pipeline && wanted && waitForSinks())
      moveFrame(*pipeline);
  } catch (const Error& error) {
    if (feed_.ended())
      throw;
    stopStream();
    recover(computeRetry_, error, "NO PICTURE");
  }
}

bool Service::waitForSinks() {
  if (sinks_.waitForRoom(Clock::now() + kNap))
    return true;
  report("waiting", "Waiting for a sink");
  notifier_.ready();
  return false;
}

bool Service::connect() try {
  feed_.open();
  // A change that is waiting is accepted, and then checked against this camera with the rest.
  accept();
  controller_.setStream(feed_.stream());
  pickUpSetup();
  sinks_.offer(feed_.stream(), wanted_->picture);
  return true;
} catch (const Error& error) {
  recover(cameraRetry_, error, kNoCamera);
  return false;
}

void Service::pickUpSetup() {
  const std::shared_ptr<const Setup> before = std::exchange(wanted_, controller_.wanted());
  dayNight_.configure(wanted_->dayNight.switching);
  presets_.choose(wanted_, dayNight_.looksLikeNight());
  if (wanted_ == before)
    return;
  followMasks();
  warmedUp_ = warmedUp_ && before && before->topology == wanted_->topology;
  if (before && feed_.isOpen() && wanted_->picture.size != before->picture.size)
    sinks_.offer(feed_.stream(), wanted_->picture);
}

/// A mask acts as soon as it is asked for, and goes only once that change has been accepted.
void Service::followMasks() {
  Polygons masks = unionOf(wanted_->masks, controller_.current()->masks);
  const bool added = unionOf(masks_, masks) != masks_;
  masks_ = std::move(masks);
  if (!added)
    return;
  processor_.forgetPictures();
  controller_.watchers().forgetPictures();
  sinks_.forgetPictures();
  if (options_.forgetPictures)
    options_.forgetPictures();
}

void Service::accept() {
  if (controller_.answer(wanted_))
    followMasks();
}

Pipeline* Service::pipelineForStream() {
  const FrameFormat& input = feed_.stream().format;
  PipelineKey key{presets_.active(), {}, controller_.watchers().wanted()};
  std::ranges::transform(sinks_.status(), std::back_inserter(key.outputs), &SinkStatus::format);
  processor_.request(key);
  const bool hasWork = streaming_ && processor_.pipelineFor(input);
  if (!hasWork && processor_.buildTime() > 1s) {
    sinks_.showCaption(kStarting);
    report("starting", "Compiling kernels");
  }
  try {
    if (processor_.building() && processor_.finishBuild(hasWork ? 0ms : 50ms))
      applied_ = nullptr;
  } catch (const Error& error) {
    handleBuildError(error);
  }

  Pipeline* pipeline = processor_.pipelineFor(input);
  if (!pipeline || processor_.key()->topology() != presets_.active()->topology)
    return pipeline;
  warmedUp_ = true;
  applyLiveValues(*pipeline);
  try {
    processor_.precompile({wanted_, key.outputs, key.views}, presets_.sheds());
  } catch (const Error& error) {
    presets_.stopShedding();
    goOnDespite(error);
  }
  return pipeline;
}

/// Refuses whatever asked for the build: a preview, a change or a preset. Rethrows if the stream needs it.
void Service::handleBuildError(const Error& error) {
  const PipelineKey* running = processor_.key();
  const PipelineKey& failed = processor_.buildKey();
  const bool canGoOn = processor_.pipelineFor(failed.topology().input) && running->outputs == failed.outputs;
  const bool isUnshed = failed.topology() == presets_.unshed()->topology;
  if (canGoOn && running->topology() == failed.topology()) {
    const Views lacking = failed.views & ~running->views;
    controller_.watchers().refuse(lacking, error.what());
    if (lacking.none())
      processor_.keepForBuildKey();
    goOnDespite(error);
  } else if (canGoOn && !isUnshed) {
    presets_.stopShedding();
    goOnDespite(error);
  } else if (!isUnshed || !controller_.answer(wanted_, error.what())) {
    if (!canGoOn || presets_.unshed() == wanted_)
      throw;
    presets_.giveUpNight();
    goOnDespite(error);
  }
}

void Service::goOnDespite(const Error& error) {
  log::warnOnce("{}; going on with the pipeline as it is", error.what());
  controller_.updateStatus([&](ServiceStatus& status) { status.lastError = error.what(); });
}

void Service::applyLiveValues(const Pipeline& pipeline) {
  if (applied_ == presets_.active())
    return;
  applied_ = presets_.active();
  applied_->applyLiveValues(pipeline.plan());
  exposure_ = applied_->exposure;
  feed_.setFocus(applied_->focus);

  // Only what has changed, since automatic exposure sets some of these too.
  const SectionState& now = *findSection(applied_->sections, "source");
  const SectionState& before = *findSection(appliedToSource_->sections, "source");
  for (size_t i = 1; now.type == before.type && i < now.values.size(); ++i) {
    const Param& param = now.values[i].param;
    if (!now.values[i].needsRestart && param.get() != before.values[i].param.get())
      feed_.set(param.name(), param.get());
  }
  if (now.type == before.type)
    appliedToSource_ = applied_;
  accept();
}

void Service::moveFrame(Pipeline& pipeline) {
  Watchers& watchers = controller_.watchers();
  watchers.admit(processor_.lastingViews(), [this] { processor_.endClip(); });
  feed_.holdExposure(controller_.heldExposure());
  feed_.setNight(dayNight_.drive(applied_ == presets_.active()));
  std::optional<Feed::Frame> frame;
  try {
    frame = feed_.next([&] { return pipeline.inputBuffer(); });
  } catch (const Error& error) {
    processor_.endStream();
    if (!feed_.isCamera())
      throw;
    recover(cameraRetry_, error, kNoCamera);
    return;
  }
  notifier_.ready();
  if (!frame)
    return;
  const Clock::time_point start = Clock::now();
  // Timers cost a little, and a status needs only a sample.
  constexpr int kTimedEvery = 8;
  pipeline.setTiming(options_.timing || frames_ % kTimedEvery == 0 ? Timing::Passes : Timing::Off);
  ++frames_;
  CameraSettings camera = feed_.cameraSettings();
  camera.lightStep = dayNight_.lightStep();
  pipeline.setCamera(camera);
  pipeline.setMasks(masks_);
  if (!streaming_ && dayNight_.isAutomatic())
    decideDayOrNight(pipeline, frame->pages ? frame->pages->bytes() : pipeline.inputBuffer(),
                     frame->metadata);
  pipeline.submit(frame->metadata, {frame->pages, sinks_.acquireBuffers(processor_.key()->outputs)});
  watchers.noteInput({&feed_.stream().format, pipeline.lastInput(), frame->metadata});
  dayNight_.observe(pipeline.lastControls().ambient, frame->metadata);
  processor_.drain();
  pipeline.releaseImports();

  const Clock::duration busy = Clock::now() - start;
  controller_.updateStatus([&](ServiceStatus& status) {
    meter_.noteInput(status, frame->metadata, frame->waited + busy);
    status.inputPath = feed_.isCamera() && !frame->pages ? compute::MemoryPath::Copied : pipeline.inputPath();
    noteResolvedValues(status, *processor_.key()->setup, pipeline.plan());
  });
  // A compiler competes with a CPU device, but not for long.
  if (applied_ == presets_.active() && !processor_.building() && !processor_.precompiling())
    presets_.addLoad(std::chrono::duration<double>(busy) / feed_.period());

  const std::string stream =
      fmt::format("{} at {} fps", feed_.stream().format.describe(), toString(feed_.stream().fps));
  // After an outage, Retry logs the recovery.
  if (!std::exchange(streaming_, true) && realTime_ && !cameraRetry_.inOutage() && !computeRetry_.inOutage())
    log::info("streaming {}", stream);
  cameraRetry_.worked();
  computeRetry_.worked();
  report("streaming", fmt::format("Streaming {} on {}", stream, pipeline.device().name));
}

/// On a stream's first frame, before it is developed.
void Service::decideDayOrNight(Pipeline& pipeline, std::span<const uint8_t> frame,
                               const FrameMetadata& metadata) {
  dayNight_.observe(rehearse(pipeline, frame, metadata), metadata);
  presets_.choose(wanted_, dayNight_.looksLikeNight());
  if (processor_.key()->topology() == presets_.active()->topology)
    applyLiveValues(pipeline);
}

void Service::deliver(const Result& result, const ViewOutputs& views) {
  feed_.expose(result);
  sinks_.send(result);
  controller_.watchers().offer(result, views, wanted_->stream);
  controller_.updateStatus([&](ServiceStatus& status) { FrameMeter::noteResult(status, result); });
  if (options_.observe)
    options_.observe(result);
}

void Service::stopStream() {
  processor_.release();
  controller_.watchers().forgetInputs();
  closeCamera();
}

void Service::closeCamera() {
  feed_.close();
  dayNight_.pause();
  streaming_ = false;
}

/// Called while `error` is being handled.
void Service::recover(Retry& retry, const Error& error, const char* caption) {
  // Settings that are refused at start end the run. Later, another camera may be plugged in.
  if (!realTime_ || (dynamic_cast<const InputError*>(&error) && !notifier_.isReady()))
    throw;
  closeCamera();
  sinks_.showCaption(caption);
  retry.failed(error.what());
  controller_.updateStatus([&](ServiceStatus& status) { status.lastError = error.what(); });
}

void Service::noticeResume() {
  const Clock::duration suspended = dependencies_.timeSuspended();
  if (suspended - std::exchange(suspended_, suspended) < 500ms || !realTime_)
    return;
  // Neither a sensor's settings nor a GPU's memory can be trusted to have survived.
  if (streaming_)
    log::info("the machine has resumed, so the stream starts again");
  stopStream();
}

void Service::report(const char* state, const std::string& activity) {
  std::optional<TimingReport> timings;
  if (Clock::now() >= nextTimings_ && (timings = processor_.report()))
    nextTimings_ = Clock::now() + 1s;
  if (controller_.exchangeFocus(feed_.focusStatus()))
    feed_.focusAgain();
  std::vector<std::string> parts{activity};
  controller_.updateStatus([&](ServiceStatus& status) {
    status.state = state;
    status.activity = activity;
    status.shed = presets_.shedSettings();
    status.night = dayNight_.isNight();
    if (!dayNight_.problem().empty())
      parts.push_back(status.lastError = dayNight_.problem());
    if (timings)
      status.timings = std::move(timings);
    if (!streaming_)
      meter_.pause(status);
    status.sinks = sinks_.status();
    status.readers = static_cast<int>(std::ranges::count_if(status.sinks, &SinkStatus::hasReader));
    if (!status.shed.empty())
      parts.push_back("under load, with " + join(status.shed));
    for (const SinkStatus& sink : status.sinks) {
      if (!sink.problem.empty())
        parts.push_back(sink.name + ": " + sink.problem);
    }
  });
  notifier_.status(join(parts, "; "));
}

}  // namespace ispd
