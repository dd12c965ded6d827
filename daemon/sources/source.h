#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "isp/base/param.h"
#include "isp/image/frame.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

struct StreamInfo {
  FrameFormat format;
  Fraction fps{30, 1};
  SensorProfile sensor;
  std::optional<uint64_t> frameCount;  ///< Where it is known beforehand.
};

struct ExposureRequest {
  float exposureMs = 0;
  float analogueGain = 1;
};

/// Where frames come from. Its parameters are set before open().
class Source : public Configurable {
public:
  virtual StreamInfo open() = 0;

  /// Fills `frame`, of the stream's byteSize(). Returns nothing at the end of the stream.
  virtual std::optional<FrameMetadata> read(std::span<uint8_t> frame) = 0;

  /// Acts after the sensor's delay; each frame's metadata says what it was taken with.
  virtual void requestExposure(const ExposureRequest& /*request*/) {}
};

}  // namespace ispd
