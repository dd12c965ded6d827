#include "daemon/sources/libcamera/libcamera_source.h"

#include <linux/v4l2-subdev.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <cmath>

#include "daemon/devices/sensor_controls.h"
#include "daemon/sources/fixed_exposure.h"
#include "daemon/sources/libcamera/capture.h"
#include "isp/base/error.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

/// The sensor's format on the bus, which includes the Bayer order.
uint32_t busCode(const DeviceNode& subdevice) {
  v4l2_subdev_format format{.which = V4L2_SUBDEV_FORMAT_ACTIVE};
  subdevice.control(VIDIOC_SUBDEV_G_FMT, &format, "read the sensor's format");
  return format.format.code;
}

/// Null for "auto".
const PixelFormat* rawFormatNamed(const std::string& name) {
  if (name.empty() || name == "auto")
    return nullptr;
  const PixelFormat& pixel = PixelFormat::named(name);
  if (pixel.model != ColorModel::Bayer && pixel.model != ColorModel::Mono)
    throw InputError("the libcamera source gives raw frames, not {}; use a format such as SRGGB10P",
                     pixel.name);
  return &pixel;
}

class LibcameraSource final : public Source {
public:
  Params params() override;
  bool isCamera() const override { return true; }
  void setControlFacts(const ControlFacts& facts) override { facts_ = facts; }
  StreamInfo open() override;
  void start() override;
  bool waitForFrame(std::chrono::milliseconds timeout) override { return capture_->waitForFrame(timeout); }
  std::optional<FrameMetadata> read(std::span<uint8_t> frame) override;
  std::optional<LentFrame> lend() override;
  void requestExposure(const ExposureRequest& request) override;

private:
  bool flipSensor(const std::string& subdevice) const;

  std::string camera_ = "auto";
  std::string formatName_ = "auto";
  LibcameraRequest request_;
  FixedExposure fixed_;
  ControlFacts facts_;

  std::unique_ptr<LibcameraCapture> capture_;
  std::optional<SensorControls> sensor_;  ///< Stands in for a handler that has no controls.
};

Params LibcameraSource::params() {
  Params params{
      {"camera", &camera_,
       "An id or model from `ispd devices`, or part of one; auto is the first raw camera."},
      {"format", &formatName_,
       "A raw pixel format; auto prefers 10 bits. libcamera decides order and packing."},
      {"size", &request_.wish.size, "The sensor's nearest mode is taken; auto is 1920x1080."},
      {"fps", &request_.wish.fps, "Frames a second; auto asks for 30."},
      {"hflip", &request_.hflip, "Has the sensor mirror the picture."},
      {"vflip", &request_.vflip, "Has the sensor turn the picture upside down."},
      fixed_.msParam(),
      fixed_.gainParam(),
  };
  for (Param& param : params)
    param = std::move(param).rebuilds();
  return params;
}

StreamInfo LibcameraSource::open() {
  const v4l2::Wish& wish = request_.wish;
  request_.camera = camera_ == "auto" ? "" : camera_;
  request_.wish.pixel = rawFormatNamed(formatName_);
  capture_ = openLibcameraCapture(request_);
  const LibcameraStream& stream = capture_->stream();
  const std::optional<std::string> subdevice = findSubdevice(stream.model);
  if (!stream.isFlipped && !(subdevice && flipSensor(*subdevice)))
    log::warnOnce("libcamera cannot have {} flip as asked; use the flip stage", stream.model);

  const Fraction wanted = wish.fps.value_or(v4l2::kUsualRate);
  std::optional<Fraction> fps = stream.fps;
  std::optional<ExposureLimits> limits = stream.exposure;
  if (!limits && subdevice) {
    sensor_.emplace(*subdevice, stream.model, facts_);
    fps = sensor_->configure(stream.format.size, wanted);
    limits = sensor_->limits();
  }
  fixed_.warnIfUnmet(limits, stream.model);

  StreamInfo info{.format = stream.format,
                  .fps = fps.value_or(wanted),
                  .sensorName = sensorVariant(stream.model),
                  .exposure = stream.runsExposure ? std::nullopt : fixed_.narrow(limits)};
  if ((!wish.size.empty() && info.format.size != wish.size) ||
      (wish.fps && std::abs(info.fps.value() / wanted.value() - 1) > 0.01))
    log::warnOnce("{} gives {} at {:.4g} fps, its nearest to what was asked for", stream.model,
                  toString(info.format.size), info.fps.value());
  return info;
}

bool LibcameraSource::flipSensor(const std::string& subdevice) const {
  const DeviceNode node(subdevice);
  const uint32_t before = busCode(node);
  const int64_t horizontal = readControl(node, V4L2_CID_HFLIP).value_or(0);
  const int64_t vertical = readControl(node, V4L2_CID_VFLIP).value_or(0);
  SensorControls controls(subdevice, capture_->stream().model);
  if (controls.setFlips(request_.hflip, request_.vflip) && busCode(node) == before)
    return true;
  // libcamera has already fixed the stream's Bayer order, so a flip may not change it.
  writeControlIfPresent(node, V4L2_CID_HFLIP, horizontal);
  writeControlIfPresent(node, V4L2_CID_VFLIP, vertical);
  return false;
}

void LibcameraSource::start() {
  if (fixed_.ms || fixed_.gain)
    requestExposure({0, 0});
  capture_->start();
}

std::optional<FrameMetadata> LibcameraSource::read(std::span<uint8_t> frame) {
  FrameMetadata metadata = capture_->read(frame);
  if (sensor_)
    sensor_->stamp(metadata);
  return metadata;
}

std::optional<LentFrame> LibcameraSource::lend() {
  std::optional<LentFrame> frame = capture_->lend();
  if (frame && sensor_)
    sensor_->stamp(frame->metadata);
  return frame;
}

void LibcameraSource::requestExposure(const ExposureRequest& request) {
  const ExposureRequest wanted = fixed_.over(request);
  if (sensor_) {
    sensor_->request(wanted);
  } else if (const std::optional<ExposureLimits>& limits = capture_->stream().exposure) {
    const auto within = [](float value, float low, float high) {
      return value > 0 ? std::clamp(value, low, high) : 0;
    };
    capture_->setExposure({within(wanted.exposureMs, limits->shortestMs, limits->longestMs),
                           within(wanted.analogueGain, limits->lowestGain, limits->highestGain)});
  }
}

}  // namespace

std::unique_ptr<Source> makeLibcameraSource() {
  return std::make_unique<LibcameraSource>();
}

}  // namespace ispd
