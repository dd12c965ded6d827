#pragma once

#include <memory>
#include <string>

#include "daemon/sources/source.h"
#include "daemon/sources/v4l2/mode.h"

namespace ispd {

/// What is left empty is chosen from what the camera offers.
struct LibcameraRequest {
  std::string camera;
  v4l2::RequestedFormat requested;
  bool hflip = false;
  bool vflip = false;
};

/// A raw stream that libcamera has set up, and what its pipeline handler does for it.
struct LibcameraStream {
  std::string model;
  FrameFormat format;
  bool isFlipped = false;  ///< The flips are as requested.
  /// Present if the handler takes exposure and gain. It then also sets the rate.
  std::optional<ExposureLimits> exposure;
  std::optional<Fraction> fps;
  bool runsExposure = false;
};

/// Holds a camera, and keeps libcamera's types from the rest of the program.
class LibcameraCapture {
public:
  virtual ~LibcameraCapture() = default;

  virtual const LibcameraStream& stream() const = 0;
  /// A value of 0 is left as it is, which may be automatic.
  virtual void setExposure(const ExposureRequest& request) = 0;

  // As in Source.
  virtual float allowFramesUpTo(float ms) = 0;
  virtual CameraAutofocus* autofocus() = 0;
  virtual void start() = 0;
  virtual bool waitForFrame(std::chrono::milliseconds timeout) = 0;
  virtual FrameMetadata read(std::span<uint8_t> frame) = 0;
  virtual std::optional<CapturedBuffer> borrowBuffer() = 0;
};

std::unique_ptr<LibcameraCapture> openLibcameraCapture(const LibcameraRequest& request);

}  // namespace ispd
