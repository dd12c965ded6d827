#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "isp/base/geometry.h"
#include "isp/base/matrix.h"
#include "isp/control/sharpness.h"
#include "isp/image/frame.h"

namespace ispd {

namespace kernel {
#include "cl_kernels/statistics_params.h"
}

constexpr Size kZones{kernel::ZONE_COLUMNS, kernel::ZONE_ROWS};

/// A zone's red, green and blue above `black`, in the cells that did not clip. Zero if all did.
Vector3 zoneMean(const kernel::Zone& zone, float black);

/// How a frame was measured. Levels are fractions of the format's largest count, with black still in them.
struct StatisticsConditions {
  /// The levels that the histogram and the clipping count from.
  float black = 0;
  float white = 1;
  /// Companded codes are measured as linear light on which black and white stay where they are. Just above
  /// black, a code's step is then this many times its own.
  float shadowSlope = 1;
  /// What the zones cover: left, top, width and height as shares of the sensor's frame.
  std::array<float, 4> window{0, 0, 1, 1};
  /// Of the frame that was measured.
  FrameMetadata taken;
};

/// What the 3A algorithms know of a frame.
struct Statistics : StatisticsConditions {
  kernel::StatisticsTotals totals{};
  /// Only for Algorithm::process(), and only if the plan measures it.
  std::optional<Sharpness> sharpness;

  /// Where a place among the zones is along an axis of the sensor's frame, from 0 to 1.
  float onSensor(size_t axis, float zone) const {
    return window[axis] +
           window[axis + 2] * zone / static_cast<float>(axis == 0 ? kZones.width : kZones.height);
  }
  /// The level above black that `share` of the picture stays under.
  float percentile(float share) const;
  /// Whether the frame is black and has no noise either, so that it cannot have come from a sensor.
  bool isBlank() const;
  /// The unclipped cells.
  uint32_t cells() const;
  /// The format's codes to each of the sensor's counts: 64 where 10 bits fill 16 from the top.
  int codesPerCount() const;
};

}  // namespace ispd
