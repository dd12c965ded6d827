#include "daemon/stream/feed.h"

#include <algorithm>
#include <thread>

#include "daemon/base/signals.h"
#include "daemon/stream/frame_loop.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;

constexpr auto kMoment = 100ms;
/// Some sensors load firmware before their first frame.
constexpr auto kFirstFramePatience = 5s;
constexpr auto kPatience = 2s;

Clock::duration fromMs(float ms) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<float, std::milli>(ms));
}

}  // namespace

Feed::Feed(Factory factory, std::unique_ptr<Source> source, StreamInfo stream,
           const ExposureSettings& exposure, std::string stateFolder)
    : factory_(std::move(factory)),
      source_(std::move(source)),
      stream_(std::move(stream)),
      exposure_(exposure),
      stateFolder_(std::move(stateFolder)),
      camera_(!source_ || source_->isCamera()) {}

void Feed::open() {
  std::unique_ptr<Source> source = factory_();
  stream_ = source->open();
  source_ = std::move(source);
}

void Feed::close() {
  if (!camera_)
    return;
  exposureLoop_.reset();
  if (focusLoop_)
    lastLensPosition_ = focusLoop_->status().position;
  focusLoop_.reset();
  source_.reset();
  started_ = skipped_ = sourceIsAtNight_ = false;
  freshness_ = {};
  minFps_.reset();
  slowestMs_ = lastExposureMs_ = 0;
}

std::optional<Feed::Frame> Feed::next(const std::function<std::span<uint8_t>()>& buffer) {
  followMinFps();
  followFocus();
  if (std::exchange(sourceIsAtNight_, night_) != night_)
    source_->setNight(night_);
  if (!ExposureLoop::isNeeded(stream_, exposure_))
    exposureLoop_.reset();
  else if (!exposureLoop_)
    exposureLoop_.emplace(*source_, stream_, exposure_, stateFolder_);
  if (exposureLoop_)
    exposureLoop_->hold(heldExposure_);
  if (!std::exchange(started_, true)) {
    source_->start();
    patienceLeft_ = kFirstFramePatience + 4 * longestPeriod();
  }
  if (!(camera_ ? waitForCamera() : waitForTurn()))
    return std::nullopt;
  if (std::optional<CapturedBuffer> captured = source_->borrowBuffer())
    return unlessStale(std::move(*captured));
  const std::span<uint8_t> frame = buffer();
  // Only a camera is tried again, so any other stream ends here too if the read throws.
  ended_ = !camera_;
  const std::optional<FrameMetadata> metadata = readUnlessStopped(*source_, frame);
  if (!metadata && camera_ && !stopRequested())
    throw Error("the camera ended its stream");
  ended_ = !metadata;
  return metadata ? unlessStale({nullptr, *metadata}) : std::nullopt;
}

std::optional<Feed::Frame> Feed::unlessStale(CapturedBuffer frame) {
  lastExposureMs_ = frame.metadata.exposureMs;
  const std::optional<Clock::duration> waited =
      camera_ ? freshness_.waited(frame.metadata.timestampNs, period()) : Clock::duration{};
  frame.metadata.afterGap |= std::exchange(skipped_, !waited);
  // A recording brings its own.
  if (frame.metadata.wallClockNs == 0) {
    const auto taken = std::chrono::system_clock::now() - waited.value_or(Clock::duration{});
    frame.metadata.wallClockNs = std::chrono::nanoseconds(taken.time_since_epoch()).count();
  }
  return waited ? std::optional(Frame{std::move(frame), *waited}) : std::nullopt;
}

void Feed::expose(const Result& result) {
  try {
    if (exposureLoop_ && result.request)
      exposureLoop_->send(*result.request);
  } catch (const Error& error) {
    // If the camera has gone, the next read will say so.
    log::warnOnce("cannot set the exposure: {}", error.what());
  }
  try {
    if (focusLoop_ && result.request)
      focusLoop_->send(*result.request);
  } catch (const Error& error) {
    log::warnOnce("cannot move the lens: {}", error.what());
  }
}

CameraSettings Feed::cameraSettings() const {
  CameraSettings camera{.exposure = exposure_,
                        .frameMs = static_cast<float>(1000 / stream_.fps.value()),
                        .focus = focus_,
                        .lens = focusLoop_ ? focusLoop_->lensToDrive() : std::nullopt};
  if (exposureLoop_ && !heldExposure_) {
    ExposureLimits& limits = camera.limits.emplace(stream_.exposure.value_or(ExposureLimits{}));
    limits.slowestMs = slowestMs_;
    camera.requested = exposureLoop_->requested();
  }
  return camera;
}

std::optional<FocusStatus> Feed::focusStatus() const {
  return focusLoop_ ? std::optional(focusLoop_->status()) : std::nullopt;
}

void Feed::followFocus() try {
  if (!FocusLoop::isNeeded(*source_, stream_)) {
    if (focus_ != FocusSettings{})
      log::warnOnce("the focus section does nothing: no focus motor was found on this source");
    return;
  }
  FocusLoop& loop = focusLoop_ ? *focusLoop_ : focusLoop_.emplace(*source_, stream_, lastLensPosition_);
  loop.configure(focus_);
  if (std::exchange(focusAgain_, false))
    loop.searchAgain();
} catch (const Error& error) {
  log::warnOnce("cannot move the lens: {}", error.what());
}

void Feed::followMinFps() {
  if (std::exchange(minFps_, exposure_.minFps) == exposure_.minFps)
    return;
  const float ms = minFps_ && *minFps_ < stream_.fps.value() ? 1000 / *minFps_ : 0;
  slowestMs_ = source_->allowFramesUpTo(ms);
  if (ms > 0 && slowestMs_ == 0)
    log::warnOnce("exposure.min_fps does nothing: this source's exposure or frame time is fixed");
}

Clock::duration Feed::period() const {
  return std::max(fullRatePeriod(), fromMs(std::min(lastExposureMs_, slowestMs_)));
}

Clock::duration Feed::longestPeriod() const {
  return std::max(fullRatePeriod(), fromMs(slowestMs_));
}

Clock::duration Feed::fullRatePeriod() const {
  return Clock::duration(1s) * stream_.fps.denominator / stream_.fps.numerator;
}

bool Feed::waitForCamera() {
  const Clock::time_point start = Clock::now();
  if (source_->waitForFrame(kMoment)) {
    patienceLeft_ = kPatience + 4 * longestPeriod();
    return true;
  }
  // Only waiting counts: slow processing, or a stopped process, is not the camera's fault.
  patienceLeft_ -= std::min<Clock::duration>(Clock::now() - start, 2 * kMoment);
  if (patienceLeft_ <= 0s)
    throw Error("the camera has stopped sending frames");
  return false;
}

bool Feed::waitForTurn() {
  std::this_thread::sleep_until(std::min(due_, Clock::now() + kMoment));
  if (Clock::now() < due_)
    return false;
  // Time that was lost is not made up with a burst.
  due_ = (Clock::now() - due_ > period() ? Clock::now() : due_) + period();
  return true;
}

}  // namespace ispd
