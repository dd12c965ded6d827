#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "daemon/base/stream_info.h"
#include "daemon/sources/camera_autofocus.h"
#include "isp/base/pages.h"
#include "isp/base/param.h"

namespace ispd {

struct ControlFacts;
class SensorControls;

/// A frame that is still in the buffer that it was captured in.
struct CapturedBuffer {
  std::shared_ptr<Pages> pages;
  FrameMetadata metadata;
};

/// Where frames come from. Its parameters are set before open().
///
/// A camera that throws Error is destroyed, which must stop the sensor and release it, and a new one is
/// tried later. InputError is for settings that no later try could satisfy.
class Source : public Configurable {
public:
  /// A camera keeps its own time, and may come and go.
  virtual bool isCamera() const { return false; }

  /// Before open(): what a sensor profile says of the controls.
  virtual void setControlFacts(const ControlFacts& /*facts*/) {}
  /// After open(): the controls that go by those facts. Null if something else drives the sensor.
  virtual SensorControls* sensorControls() { return nullptr; }

  /// Finds and sets up the source. A camera's sensor stays off until start().
  virtual StreamInfo open() = 0;
  virtual void start() {}

  /// Whether read() can now go ahead. A camera keeps only its newest good frame, and marks it `afterGap` if
  /// it passed over or lost any. It may give up early, as after a signal or a bad buffer.
  virtual bool waitForFrame(std::chrono::milliseconds /*timeout*/) { return true; }

  /// Fills `frame`, of the stream's byteSize(). Returns nothing at the end of the stream.
  virtual std::optional<FrameMetadata> read(std::span<uint8_t> frame) = 0;

  /// In place of read(). The driver gets the buffer back at the next waitForFrame(). Returns nothing if the
  /// frame does not lie there as the stream's format says, and must be read.
  virtual std::optional<CapturedBuffer> borrowBuffer() { return std::nullopt; }

  /// Acts after the sensor's delay; each frame's metadata says what it was taken with.
  virtual void requestExposure(const ExposureRequest& /*request*/) {}

  /// Lets a long exposure stretch its frame up to this time; 0 holds the stream's rate. Returns the longest
  /// exposure that then fits, or 0 if frames cannot be stretched.
  virtual float allowFramesUpTo(float /*ms*/) { return 0; }

  /// From 0 to 1, if the stream has a lensPosition.
  virtual void moveLens(float /*position*/) {}
  /// After open(). Null unless the camera runs AF itself.
  virtual CameraAutofocus* autofocus() { return nullptr; }

  /// For a source whose IR-cut filter and lamp are its own, and not on GPIO lines.
  virtual void setNight(bool /*night*/) {}
};

}  // namespace ispd
