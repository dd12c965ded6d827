#include <linux/v4l2-subdev.h>
#include <linux/videodev2.h>

#include <algorithm>

#include "daemon/devices/lens.h"
#include "daemon/devices/sensor_controls.h"
#include "daemon/sources/camera_settings.h"
#include "daemon/sources/libcamera/capture.h"
#include "daemon/sources/registry.h"
#include "daemon/sources/v4l2/media_graph.h"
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

class LibcameraSource final : public Source {
public:
  Params params() override;
  bool isCamera() const override { return true; }
  void setControlFacts(const ControlFacts& facts) override { facts_ = facts; }
  SensorControls* sensorControls() override { return sensor_ ? &*sensor_ : nullptr; }
  StreamInfo open() override;
  void start() override;
  bool waitForFrame(std::chrono::milliseconds timeout) override { return capture_->waitForFrame(timeout); }
  std::optional<FrameMetadata> read(std::span<uint8_t> frame) override;
  std::optional<CapturedBuffer> borrowBuffer() override;
  void requestExposure(const ExposureRequest& request) override;
  float allowFramesUpTo(float ms) override;
  void moveLens(float position) override;
  CameraAutofocus* autofocus() override { return capture_->autofocus(); }

private:
  bool flipSensor(const std::string& subdevice) const;

  std::string camera_ = "auto";
  CameraParams settings_;
  ControlFacts facts_;

  std::unique_ptr<LibcameraCapture> capture_;
  float slowestMs_ = 0;
  std::optional<SensorControls> sensor_;  ///< Drives the sensor if the pipeline handler has no controls.
  std::optional<Lens> lens_;              ///< If it has no AF.
};

Params LibcameraSource::params() {
  return allRebuilding({
      {"camera", &camera_,
       "An id or model from `ispd devices`, or part of one; auto is the first raw camera."},
      settings_.formatParam("A raw pixel format; auto prefers 10 bits. libcamera decides order and packing."),
      settings_.sizeParam("The sensor's nearest mode is taken; auto is 1920x1080."),
      settings_.fpsParam(),
      settings_.hflipParam(),
      settings_.vflipParam(),
      settings_.exposure.msParam(),
      settings_.exposure.gainParam(),
  });
}

StreamInfo LibcameraSource::open() {
  const v4l2::RequestedFormat requested = settings_.requested();
  if (requested.pixel && requested.pixel->model != ColorModel::Bayer &&
      requested.pixel->model != ColorModel::Mono)
    throw InputError("the libcamera source gives raw frames, not {}; use a format such as SRGGB10P",
                     requested.pixel->name);
  capture_ =
      openLibcameraCapture({camera_ == "auto" ? "" : camera_, requested, settings_.hflip, settings_.vflip});
  const LibcameraStream& stream = capture_->stream();
  const std::optional<std::string> subdevice = findSubdevice(stream.model);
  if (!stream.isFlipped && !(subdevice && flipSensor(*subdevice)))
    log::warnOnce("libcamera cannot have {} flip as asked; use the flip stage", stream.model);

  const Fraction wanted = settings_.wantedRate();
  std::optional<Fraction> fps = stream.fps;
  std::optional<ExposureLimits> limits = stream.exposure;
  if (!limits && subdevice) {
    sensor_.emplace(*subdevice, stream.model, facts_);
    fps = sensor_->configure(stream.format.size, wanted);
    sensor_->warnOfMissingFacts();
    limits = sensor_->limits();
  }
  settings_.exposure.warnIfUnmet(limits, stream.model);

  StreamInfo info{.format = stream.format,
                  .fps = fps.value_or(wanted),
                  .sensorName = sensorVariant(stream.model),
                  .exposure = stream.runsExposure ? std::nullopt : settings_.exposure.narrow(limits)};
  if (settings_.missesSize(info.format.size) || settings_.missesRate(info.fps))
    log::warnOnce("{} gives {} at {:.4g} fps, its nearest to what was asked for", stream.model,
                  toString(info.format.size), info.fps.value());
  lens_ = subdevice && !autofocus() ? Lens::open(v4l2::findLensOf(*subdevice)) : std::nullopt;
  if (lens_)
    info.lensPosition = lens_->position();
  return info;
}

bool LibcameraSource::flipSensor(const std::string& subdevice) const {
  const DeviceNode node(subdevice);
  const uint32_t before = busCode(node);
  const int64_t horizontal = readControl(node, V4L2_CID_HFLIP).value_or(0);
  const int64_t vertical = readControl(node, V4L2_CID_VFLIP).value_or(0);
  SensorControls controls(subdevice, capture_->stream().model);
  if (controls.setFlips(settings_.hflip, settings_.vflip) && busCode(node) == before)
    return true;
  // libcamera has already fixed the stream's Bayer order, so a flip may not change it.
  writeControlIfPresent(node, V4L2_CID_HFLIP, horizontal);
  writeControlIfPresent(node, V4L2_CID_VFLIP, vertical);
  return false;
}

void LibcameraSource::start() {
  if (settings_.exposure.isSet())
    requestExposure({0, 0});
  capture_->start();
}

std::optional<FrameMetadata> LibcameraSource::read(std::span<uint8_t> frame) {
  FrameMetadata metadata = capture_->read(frame);
  if (sensor_)
    sensor_->stamp(metadata);
  return metadata;
}

std::optional<CapturedBuffer> LibcameraSource::borrowBuffer() {
  std::optional<CapturedBuffer> frame = capture_->borrowBuffer();
  if (frame && sensor_)
    sensor_->stamp(frame->metadata);
  return frame;
}

float LibcameraSource::allowFramesUpTo(float ms) {
  if (!settings_.exposure.ms)
    slowestMs_ = sensor_ ? sensor_->allowFramesUpTo(ms) : capture_->allowFramesUpTo(ms);
  return slowestMs_;
}

void LibcameraSource::moveLens(float position) {
  if (lens_)
    lens_->moveTo(position);
}

void LibcameraSource::requestExposure(const ExposureRequest& request) {
  const ExposureRequest wanted = settings_.exposure.over(request);
  if (sensor_) {
    sensor_->request(wanted);
  } else if (const std::optional<ExposureLimits>& limits = capture_->stream().exposure) {
    const auto within = [](float value, float low, float high) {
      return value > 0 ? std::clamp(value, low, high) : 0;
    };
    capture_->setExposure(
        {within(wanted.exposureMs, limits->shortestMs, std::max(limits->longestMs, slowestMs_)),
         within(wanted.analogueGain, limits->lowestGain, limits->highestGain)});
  }
}

}  // namespace

std::unique_ptr<Source> makeLibcameraSource() {
  return std::make_unique<LibcameraSource>();
}

}  // namespace ispd
