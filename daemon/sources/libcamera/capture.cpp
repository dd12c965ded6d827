#include "daemon/sources/libcamera/capture.h"

#include <fcntl.h>
#include <libcamera/camera.h>
#include <libcamera/control_ids.h>
#include <libcamera/framebuffer_allocator.h>
#include <libcamera/property_ids.h>
#include <libcamera/version.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <condition_variable>
#include <cstring>
#include <mutex>

#include "daemon/devices/device_node.h"
#include "daemon/devices/usable_exposure.h"
#include "daemon/sources/libcamera/handler_autofocus.h"
#include "daemon/sources/libcamera/manager.h"
#include "daemon/sources/libcamera/raw_stream.h"
#include "isp/base/error.h"

namespace ispd {
namespace {

namespace lc = libcamera;

/// More than the few lines by which a sensor's frame outlasts its exposure.
constexpr int64_t kFrameMarginUs = 500;

/// Keeps other programs from a camera until the result is destroyed.
std::shared_ptr<lc::Camera> acquire(lc::Camera& camera) {
  if (const int result = camera.acquire(); result < 0)
    throw Error("libcamera cannot take the camera {}: {}", camera.id(),
                result == -EBUSY ? "another program is using it" : std::strerror(-result));
  return {&camera, [](lc::Camera* acquired) { acquired->release(); }};
}

lc::FrameBuffer& bufferOf(const lc::Request& request) {
  return *request.buffers().begin()->second;
}

class Capture final : public LibcameraCapture {
public:
  explicit Capture(const LibcameraRequest& request);
  ~Capture() override;

  const LibcameraStream& stream() const override { return stream_; }
  void setExposure(const ExposureRequest& request) override;
  float allowFramesUpTo(float ms) override;
  CameraAutofocus* autofocus() override { return autofocus_ ? &*autofocus_ : nullptr; }
  void start() override;
  bool waitForFrame(std::chrono::milliseconds timeout) override;
  FrameMetadata read(std::span<uint8_t> frame) override;
  std::optional<CapturedBuffer> borrowBuffer() override;

private:
  CapturedBuffer takeNewest();
  void requeueTaken();
  void adoptControls(Fraction rate);
  void setFrameDurations(int64_t shortestUs, int64_t longestUs);
  void makeRequests();
  void queue(lc::Request& request);
  void onCompleted(lc::Request* request);
  bool isUnplugged() const;
  void check(int result, std::string_view action) const;

  LibcameraManager manager_;
  std::shared_ptr<lc::Camera> camera_;
  std::shared_ptr<lc::Camera> acquired_ = acquire(*camera_);
  std::optional<DeviceNode> node_;
  LibcameraStream stream_;
  std::unique_ptr<lc::CameraConfiguration> configuration_;
  lc::FrameBufferAllocator allocator_{camera_};
  std::vector<std::unique_ptr<lc::Request>> requests_;
  std::vector<std::shared_ptr<Pages>> mappings_;  ///< By each request's cookie.
  lc::ControlList unsent_{lc::controls::controls};
  std::optional<HandlerAutofocus> autofocus_;
  // Frame durations, or 0 if the handler takes none.
  int64_t fullRateUs_ = 0;
  int64_t longestPossibleUs_ = 0;
  int64_t longestAllowedUs_ = 0;
  lc::Request* newest_ = nullptr;
  lc::Request* taken_ = nullptr;
  std::optional<Pages::HostAccess> reading_;
  std::optional<unsigned> lastSequence_;

  // Shared with libcamera's thread.
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::vector<lc::Request*> completed_;
};

Capture::Capture(const LibcameraRequest& request)
    : manager_(request.camera),
      camera_(manager_.find()),
      configuration_(configureRawStream(*camera_, request, stream_)) {
  if (const std::optional<std::string> path = manager_.videoNodeOf(*camera_))
    node_.emplace(*path);
  adoptControls(request.requested.fps.value_or(v4l2::kDefaultRate));
  if (HandlerAutofocus::isAmong(camera_->controls())) {
    autofocus_.emplace(camera_->controls(),
                       camera_->properties().get(lc::properties::ScalerCropMaximum).value_or(lc::Rectangle()),
                       unsent_);
  }
  camera_->requestCompleted.connect(this, &Capture::onCompleted);
}

Capture::~Capture() {
  // libcamera aborts if it stops a camera that has gone. Any call through its thread then serves to wait
  // until that has done with our requests.
  if (isUnplugged())
    camera_->invokeMethod(&lc::Camera::release, lc::ConnectionTypeBlocking);
  else
    camera_->stop();
  camera_->requestCompleted.disconnect(this);
}

void Capture::adoptControls(Fraction rate) {
  const lc::ControlInfoMap& controls = camera_->controls();
  const auto exposure = controls.find(&lc::controls::ExposureTime);
  const auto gain = controls.find(&lc::controls::AnalogueGain);
  if (exposure == controls.end() || gain == controls.end())
    return;
  ExposureLimits limits{exposure->second.min().get<int32_t>() / 1e3f,
                        exposure->second.max().get<int32_t>() / 1e3f, gain->second.min().get<float>(),
                        gain->second.max().get<float>()};

  if (const auto range = controls.find(&lc::controls::FrameDurationLimits); range != controls.end()) {
    const int64_t wanted = std::llround(1e6 / rate.value());
    const int64_t microseconds =
        std::max(std::min(wanted, range->second.max().get<int64_t>()), range->second.min().get<int64_t>());
    fullRateUs_ = longestAllowedUs_ = microseconds;
    longestPossibleUs_ = std::max(range->second.max().get<int64_t>(), microseconds);
    setFrameDurations(microseconds, microseconds);
    stream_.fps = microseconds == wanted ? rate : Fraction{1'000'000, static_cast<int>(microseconds)};
    limits.longestMs = std::min(limits.longestMs, microseconds / 1e3f);
  }
  stream_.exposure = usableLimits(limits);
  // Many pipeline handlers list AeEnable, but only Raspberry Pi's run AE on a raw stream. Only they have this
  // property.
  stream_.runsExposure = camera_->properties().contains(lc::properties::SensorSensitivity.id());
}

void Capture::setFrameDurations(int64_t shortestUs, int64_t longestUs) {
  const std::array<int64_t, 2> limits{shortestUs, longestUs};
  unsent_.set(lc::controls::FrameDurationLimits, lc::Span<const int64_t, 2>(limits));
}

float Capture::allowFramesUpTo(float ms) {
  if (fullRateUs_ == 0)
    return 0;
  longestAllowedUs_ = std::clamp<int64_t>(std::llround(ms * 1e3), fullRateUs_, longestPossibleUs_);
  const bool stretches = longestAllowedUs_ > fullRateUs_;
  // The handler's own AE chooses within the limits. Ours sets the duration with each exposure.
  if (stream_.runsExposure || !stretches)
    setFrameDurations(fullRateUs_, longestAllowedUs_);
  return stretches ? static_cast<float>(longestAllowedUs_ - kFrameMarginUs) / 1e3f : 0;
}

void Capture::setExposure(const ExposureRequest& request) {
  if (request.exposureMs > 0 && longestAllowedUs_ > fullRateUs_) {
    const int64_t exposureUs = std::llround(request.exposureMs * 1e3);
    const int64_t frameUs =
        exposureUs > fullRateUs_ ? std::min(exposureUs + kFrameMarginUs, longestAllowedUs_) : fullRateUs_;
    setFrameDurations(frameUs, frameUs);
  }
  if (request.exposureMs > 0)
    unsent_.set(lc::controls::ExposureTime, static_cast<int32_t>(std::lround(request.exposureMs * 1e3)));
  if (request.analogueGain > 0)
    unsent_.set(lc::controls::AnalogueGain, request.analogueGain);
#if LIBCAMERA_VERSION_MAJOR > 0 || LIBCAMERA_VERSION_MINOR >= 5
  // Since libcamera 0.5, a value is ignored unless its mode is manual.
  if (request.exposureMs > 0)
    unsent_.set(lc::controls::ExposureTimeMode, lc::controls::ExposureTimeModeManual);
  if (request.analogueGain > 0)
    unsent_.set(lc::controls::AnalogueGainMode, lc::controls::AnalogueGainModeManual);
#endif
}

void Capture::makeRequests() {
  lc::Stream* stream = configuration_->at(0).stream();
  check(allocator_.allocate(stream), "get buffers");
  for (const auto& buffer : allocator_.buffers(stream)) {
    const lc::FrameBuffer::Plane& plane = buffer->planes()[0];
    if (plane.length < stream_.format.byteSize())
      throw Error("{}: libcamera's buffers are too small for {}", stream_.model, stream_.format.describe());
    const auto& request = requests_.emplace_back(camera_->createRequest(mappings_.size()));
    check(request ? request->addBuffer(stream, buffer.get()) : -ENODEV, "make a request");
    mappings_.push_back(std::make_shared<Pages>(plane.fd.get(), stream_.model, 0, plane.offset + plane.length,
                                                UniqueFd(fcntl(plane.fd.get(), F_DUPFD_CLOEXEC, 0))));
  }
}

void Capture::start() {
  makeRequests();
  // Some handlers ignore the controls given here, so they also go with the first request.
  check(camera_->start(&unsent_), "start the stream");
  for (const auto& request : requests_)
    queue(*request);
}

void Capture::queue(lc::Request& request) {
  request.reuse(lc::Request::ReuseBuffers);
  for (const auto& [id, value] : unsent_)
    request.controls().set(id, value);
  unsent_.clear();
  check(camera_->queueRequest(&request), "queue a request");
}

void Capture::onCompleted(lc::Request* request) {
  const std::lock_guard lock(mutex_);
  completed_.push_back(request);
  arrival_.notify_one();
}

bool Capture::waitForFrame(std::chrono::milliseconds timeout) {
  if (!isUnplugged())
    requeueTaken();
  std::vector<lc::Request*> completed;
  {
    std::unique_lock lock(mutex_);
    arrival_.wait_for(lock, timeout, [&] { return newest_ || !completed_.empty(); });
    completed.swap(completed_);
  }
  if (isUnplugged())
    throw Error("{} was unplugged", stream_.model);
  for (lc::Request* request : completed) {
    if (request->status() == lc::Request::RequestCancelled)
      throw Error("{}: libcamera has given up the stream", stream_.model);
    // Besides damaged frames, this passes over those taken while the handler's exposure settles.
    const bool isGood = bufferOf(*request).metadata().status == lc::FrameMetadata::FrameSuccess;
    if (lc::Request* unwanted = isGood ? std::exchange(newest_, request) : request)
      queue(*unwanted);
  }
  return newest_ != nullptr;
}

FrameMetadata Capture::read(std::span<uint8_t> frame) {
  if (!newest_ || frame.size() < stream_.format.byteSize())
    throw Error("{} was read before a frame arrived, or into too small a buffer", stream_.model);
  const size_t offset = bufferOf(*newest_).planes()[0].offset;
  const CapturedBuffer taken = takeNewest();
  std::memcpy(frame.data(), &taken.pages->bytes()[offset], stream_.format.byteSize());
  requeueTaken();
  return taken.metadata;
}

std::optional<CapturedBuffer> Capture::borrowBuffer() {
  if (!newest_ || bufferOf(*newest_).planes()[0].offset != 0)
    return std::nullopt;
  return takeNewest();
}

CapturedBuffer Capture::takeNewest() {
  taken_ = std::exchange(newest_, nullptr);
  lc::Request& request = *taken_;
  const lc::FrameBuffer& buffer = bufferOf(request);
  const std::shared_ptr<Pages>& pages = mappings_[request.cookie()];
  reading_.emplace(*pages, false);

  const unsigned sequence = buffer.metadata().sequence;
  const FrameMetadata metadata{sequence, static_cast<int64_t>(buffer.metadata().timestamp),
                               request.metadata().get(lc::controls::ExposureTime).value_or(0) / 1e3f,
                               usableGain(request.metadata().get(lc::controls::AnalogueGain).value_or(1.0f)),
                               lastSequence_ && sequence != *lastSequence_ + 1};
  lastSequence_ = sequence;
  if (autofocus_)
    autofocus_->follow(request.metadata());
  return {pages, metadata};
}

void Capture::requeueTaken() {
  reading_.reset();
  if (lc::Request* request = std::exchange(taken_, nullptr))
    queue(*request);
}

bool Capture::isUnplugged() const {
  v4l2_capability ignored{};
  return node_ && node_->tryControl(VIDIOC_QUERYCAP, &ignored) == ENODEV;
}

void Capture::check(int result, std::string_view action) const {
  if (result < 0)
    throw Error("{}: libcamera cannot {}: {}", stream_.model, action, std::strerror(-result));
}

}  // namespace

std::unique_ptr<LibcameraCapture> openLibcameraCapture(const LibcameraRequest& request) {
  return std::make_unique<Capture>(request);
}

}  // namespace ispd
