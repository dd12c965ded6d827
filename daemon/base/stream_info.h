#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "daemon/base/framing.h"
#include "daemon/base/presentation.h"
#include "isp/base/polygon.h"
#include "isp/control/exposure.h"
#include "isp/image/frame.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

struct StreamInfo {
  FrameFormat format;
  Fraction fps{30, 1};
  SensorProfile sensor;
  std::optional<uint64_t> frameCount;  ///< Where it is known beforehand.
  std::string sensorName;              ///< Such as "imx219"; empty if unknown.
  /// Present if requestExposure() acts, and nothing else is running the exposure.
  std::optional<ExposureLimits> exposure;
  Presentation presentation;
  bool matrixIsGuessed = false;  ///< Neither the file nor the user has stated the YUV matrix.
  /// Present if the frames are not as the sensor gave them, which is how profiles are measured.
  std::optional<Framing> framing;
  bool isStandIn = false;  ///< It is a guess, for a camera that is absent.
  /// Where the lens is when the stream opens. Present if moveLens() acts, and nothing else is running AF.
  std::optional<float> lensPosition;
  Polygons blanked;  ///< The privacy masks that a recording was made with.
};

}  // namespace ispd
