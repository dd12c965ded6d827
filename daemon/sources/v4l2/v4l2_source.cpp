#include <algorithm>
#include <cmath>
#include <set>

#include "daemon/devices/lens.h"
#include "daemon/devices/sensor_controls.h"
#include "daemon/files/encoding_choice.h"
#include "daemon/files/sample_depth.h"
#include "daemon/sources/camera_settings.h"
#include "daemon/sources/registry.h"
#include "daemon/sources/v4l2/cameras.h"
#include "daemon/sources/v4l2/capture_queue.h"
#include "daemon/sources/v4l2/embedded_data.h"
#include "daemon/sources/v4l2/jetson.h"
#include "daemon/sources/v4l2/receivers.h"
#include "daemon/sources/v4l2/route_formats.h"
#include "isp/base/error.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd {
namespace v4l2 {
namespace {

/// After Auto, in the order of BayerOrder.
enum class OrderChoice { Auto, Rggb, Grbg, Gbrg, Bggr };

const PixelFormat& withOrder(const PixelFormat& pixel, BayerOrder order) {
  return *std::ranges::find_if(PixelFormat::all(), [&](const PixelFormat& other) {
    return isSameLayout(other, pixel) && other.order == order;
  });
}

class V4l2Source final : public Source {
public:
  Params params() override;
  bool isCamera() const override { return true; }
  void setControlFacts(const ControlFacts& facts) override { facts_ = facts; }
  SensorControls* sensorControls() override { return sensor_.get(); }
  StreamInfo open() override;
  void start() override;
  bool waitForFrame(std::chrono::milliseconds timeout) override;
  std::optional<FrameMetadata> read(std::span<uint8_t> frame) override;
  std::optional<CapturedBuffer> borrowBuffer() override;
  void requestExposure(const ExposureRequest& request) override;
  float allowFramesUpTo(float ms) override;
  void moveLens(float position) override;

private:
  // The steps of open().
  void flip();
  void resetDigitalGain() const;
  Mode pickMode();
  void setFormat(Mode mode);
  void applyOverrides();
  void setRate();

  uint64_t framesBetween(CaptureQueue::Arrival earlier, CaptureQueue::Arrival later) const;

  std::string device_ = "auto";
  CameraParams settings_;
  int stride_ = 0;
  std::optional<int> shift_;
  OrderChoice order_ = OrderChoice::Auto;
  ControlFacts facts_;
  EncodingChoice encoding_;

  RequestedFormat requested_;
  Camera camera_;
  std::unique_ptr<VideoNode> node_;
  std::unique_ptr<SensorControls> sensor_;
  std::optional<Lens> lens_;
  bool isJetson_ = false;
  CaptureFormat format_;
  Fraction fps_;

  std::optional<EmbeddedDataStream> embeddedData_;
  std::unique_ptr<CaptureQueue> queue_;
  std::optional<CaptureQueue::Arrival> lastArrival_;
  FrameMetadata metadata_;
  bool hasFrame_ = false;
  SampleDepthCheck depthCheck_;
};

Params V4l2Source::params() {
  return allRebuilding({
      {"device", &device_,
       "A path, or a card, bus or sensor name from `ispd devices`; auto prefers a raw camera."},
      settings_.formatParam(
          "The pixel format; auto prefers 10-bit Bayer. The driver decides the Bayer order."),
      settings_.sizeParam("The frame's size; auto is the nearest to 1920x1080 that reaches the rate."),
      settings_.fpsParam(),
      {"stride", &stride_, Range{0, 1 << 20},
       "Bytes between rows, whatever the driver says; 0 takes the driver's."},
      {"shift", &shift_, Range{0, 8}, "Bits to move each 16-bit sample right; auto is 0, except on Jetson."},
      {"bayer_order",
       &order_,
       {"auto", "rggb", "grbg", "gbrg", "bggr"},
       "For a driver that reports the wrong order."},
      settings_.hflipParam(),
      settings_.vflipParam(),
      settings_.exposure.msParam(),
      settings_.exposure.gainParam(),
      encoding_.matrixParam("The matrix of a YUV camera; auto is the driver's."),
      encoding_.rangeParam("The range of a YUV camera; auto is the driver's."),
  });
}

StreamInfo V4l2Source::open() {
  requested_ = settings_.requested();
  camera_ = findCamera(device_);
  node_ = std::make_unique<VideoNode>(camera_.node);
  // A sensor takes new settings even while it streams for someone else, so ask before touching it.
  node_->checkIsFree();
  isJetson_ = jetson::drives(*node_);
  sensor_ = std::make_unique<SensorControls>(camera_.controlNode(), camera_.sensor(), facts_);
  if (const Route* route = camera_.ownRoute(); route && !(isRockchipCif(*node_) && route->isEnabled()))
    route->enable();
  flip();
  resetDigitalGain();
  setFormat(pickMode());
  applyOverrides();
  setRate();

  const FrameFormat& frame = format_.frame;
  log::debug("{}: {}, stride {}, {} fps", node_->path(), frame.describe(), frame.stride, toString(fps_));
  StreamInfo info{.format = frame, .fps = fps_, .sensorName = sensorVariant(camera_.sensor())};
  settings_.exposure.warnIfUnmet(sensor_->limits(), camera_.controlNode());
  // A camera with its own ISP also runs its own AE.
  if (frame.isRaw()) {
    sensor_->warnOfMissingFacts();
    info.exposure = settings_.exposure.narrow(sensor_->limits());
    lens_ = camera_.route ? Lens::open(findLensOf(camera_.route->sensor().node)) : std::nullopt;
  }
  if (lens_)
    info.lensPosition = lens_->position();
  return info;
}

void V4l2Source::flip() {
  if (!sensor_->setFlips(settings_.hflip, settings_.vflip))
    log::warnOnce("{} cannot flip as source.hflip and source.vflip ask", camera_.controlNode());
}

/// What another program's AE has left there would clip the highlights, and no metadata would show it.
void V4l2Source::resetDigitalGain() const {
  if (!camera_.ownRoute())
    return;
  const DeviceNode sensor(camera_.controlNode());
  if (const std::optional<Control> gain = findControl(sensor, V4L2_CID_DIGITAL_GAIN);
      gain && !gain->isReadOnly)
    writeControl(sensor, *gain, static_cast<double>(gain->defaultValue));
}

Mode V4l2Source::pickMode() {
  const std::vector<Mode> modes = camera_.readModes(*node_);
  if (const std::optional<Mode> mode = chooseMode(modes, requested_))
    return *mode;
  std::set<std::string> names;
  for (const Mode& mode : modes)
    names.insert(mode.pixel->name);
  if (!modes.empty())
    throw InputError("{} does not offer {}; set source.format to one of {}", node_->path(),
                     requested_.pixel->name, join({names.begin(), names.end()}));
  throw Error("{} offers no uncompressed format that ispd reads; 'ispd devices' lists what it has",
              node_->path());
}

void V4l2Source::setFormat(Mode mode) {
  if (const Route* route = camera_.ownRoute())
    mode = setPadFormats(*route, *node_, mode);
  format_ = setPlainFormat(*node_, mode, isJetson_ ? jetson::prepare(*node_, mode, stride_) : stride_);
  const FrameFormat& frame = format_.frame;
  if (settings_.missesSize(frame.size) || (requested_.pixel && !isSameLayout(frame.pixel, *requested_.pixel)))
    log::warnOnce("{} gives {}, its nearest to what was asked for", node_->path(), frame.describe());
}

void V4l2Source::applyOverrides() {
  FrameFormat& frame = format_.frame;
  const int reportedStride = frame.stride;
  if (stride_ != 0)
    frame.stride = stride_;
  frame.shift = shift_.value_or(isJetson_ ? jetson::sampleShift(jetson::thisSoc(), frame.pixel) : 0);
  if (order_ != OrderChoice::Auto && frame.pixel.model != ColorModel::Bayer)
    throw InputError("source.bayer_order is set, but {} gives {}", node_->path(), frame.pixel.name);
  if (order_ != OrderChoice::Auto)
    frame.pixel = withOrder(frame.pixel, static_cast<BayerOrder>(static_cast<int>(order_) - 1));
  frame.monoIsRaw = frame.pixel.model == ColorModel::Mono && (camera_.route || frame.pixel.bits > 8);
  frame.encoding = encoding_.over(frame.encoding);
  frame.validate();
  if (stride_ != 0 && endOf(frame.planes().back()) > format_.bufferBytes)
    throw InputError("a stride of {} is too large: the buffers of {} hold {} bytes for {}", stride_,
                     node_->path(), format_.bufferBytes, frame.describe());
  if (stride_ != 0 && format_.hasSeparatePlanes()) {
    format_.separateStrides.clear();
    for (const PlaneLayout& plane : frame.planes())
      format_.separateStrides.push_back(plane.stride);
  }
  if (frame.stride != reportedStride)
    log::warnOnce("{} reports a stride of {}; using {}, as source.stride says", node_->path(), reportedStride,
                  stride_);
}

void V4l2Source::setRate() {
  const Fraction wanted = settings_.wantedRate();
  const Route* route = camera_.ownRoute();
  const std::optional<Fraction> byInterval = route ? setSensorRate(*route, wanted) : node_->setRate(wanted);
  // Rockchip's sensor drivers give the link's pixel rate, which does not fit their line lengths.
  if (byInterval && isRockchipCif(*node_))
    sensor_->timeLinesBy(*byInterval);
  const std::optional<Fraction> byControls =
      sensor_->configure(route ? sizeAt(route->sensor()) : format_.frame.size, wanted);
  fps_ = byControls.value_or(byInterval.value_or(wanted));
  if (settings_.missesRate(fps_))
    log::warnOnce("{} runs at {:.4g} fps, its nearest to {}", node_->path(), fps_.value(), toString(wanted));
}

void V4l2Source::start() {
  if (settings_.exposure.isSet())
    requestExposure({0, 0});
  const Route* route = camera_.ownRoute();
  if (route && route->sideChannel && EmbeddedDataStream::isNeededFor(*route->sideChannel))
    embeddedData_.emplace(*route->sideChannel);
  queue_ = std::make_unique<CaptureQueue>(*node_, format_);
}

void V4l2Source::requestExposure(const ExposureRequest& request) {
  sensor_->request(settings_.exposure.over(request));
}

float V4l2Source::allowFramesUpTo(float ms) {
  return format_.frame.isRaw() && !settings_.exposure.ms ? sensor_->allowFramesUpTo(ms) : 0;
}

void V4l2Source::moveLens(float position) {
  if (lens_)
    lens_->moveTo(position);
}

uint64_t V4l2Source::framesBetween(CaptureQueue::Arrival earlier, CaptureQueue::Arrival later) const {
  const double frameMs = 1000 / fps_.value() + sensor_->mostStretchMs();
  // Jetson numbers only the frames that it delivers. Some drivers number none.
  const int64_t frames = isJetson_ ? std::llround((later.timestampNs - earlier.timestampNs) * 1e-6 / frameMs)
                                   : static_cast<int32_t>(later.sequence - earlier.sequence);
  return std::max(frames, static_cast<int64_t>(later.buffersBefore - earlier.buffersBefore));
}

bool V4l2Source::waitForFrame(std::chrono::milliseconds timeout) {
  if (hasFrame_)
    return true;
  const std::optional<CaptureQueue::Arrival> arrival = queue_->waitForNewest(timeout);
  if (!arrival)
    return false;
  const uint64_t step = lastArrival_ ? framesBetween(*lastArrival_, *arrival) : arrival->buffersBefore;
  metadata_ = {.sequence = metadata_.sequence + step,
               .timestampNs = arrival->timestampNs,
               .afterGap = lastArrival_ && step > 1};
  lastArrival_ = arrival;
  sensor_->stamp(metadata_);
  hasFrame_ = true;
  return true;
}

std::optional<FrameMetadata> V4l2Source::read(std::span<uint8_t> frame) {
  hasFrame_ = false;
  queue_->take(frame);
  depthCheck_.inspect(format_.frame, frame);
  return metadata_;
}

std::optional<CapturedBuffer> V4l2Source::borrowBuffer() {
  std::shared_ptr<Pages> pages = queue_->borrowBuffer();
  if (!pages)
    return std::nullopt;
  hasFrame_ = false;
  depthCheck_.inspect(format_.frame, pages->bytes());
  return CapturedBuffer{std::move(pages), metadata_};
}

}  // namespace
}  // namespace v4l2

std::unique_ptr<Source> makeV4l2Source() {
  return std::make_unique<v4l2::V4l2Source>();
}

}  // namespace ispd
