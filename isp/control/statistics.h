#pragma once

#include <array>
#include <cstdint>

#include "isp/base/geometry.h"
#include "isp/base/matrix.h"
#include "isp/image/frame.h"

/// What cl_kernels/statistics.cl measures, from cells of 8x8 pixels. Levels are fractions of the format's
/// largest count, with black still in them.
namespace ispd {

struct StatisticsParams {
  Size cells;
  float black = 0;
  float clip = 0;

  static StatisticsParams forFrame(Size frame);
};

struct StatisticsTotals {
  static constexpr Size kZones{32, 24};
  static constexpr float kLevelUnit = 65536;
  static constexpr float kEnergyUnit = 1024;
  static constexpr float kDarkRange = 1.0f / 16;

  struct Zone {
    std::array<uint32_t, 3> sums;
    uint32_t cells;
    uint32_t clippedCells;

    /// Red, green and blue above `black`, of the cells that did not clip. There must be some.
    Vector3 mean(float black) const;
  };

  struct NoiseBin {
    uint32_t cells;
    uint32_t level;
    uint32_t energy;
  };
  /// Cells of one brightness, from the most textured to the flattest, in half octaves of variance from 1.
  using NoiseBand = std::array<NoiseBin, 64>;

  std::array<Zone, kZones.width * kZones.height> zones;
  /// The brightest sample of each 2x2, by the square root of its level above black.
  std::array<uint32_t, 128> histogram;
  /// The darkest channel of each cell, from 0 to kDarkRange.
  std::array<uint32_t, 256> darkest;
  std::array<NoiseBand, 12> noise;
};

struct Statistics {
  StatisticsTotals totals{};
  /// The black level that the histogram counts from.
  float black = 0;
  /// Of the frame that was measured.
  FrameMetadata taken;

  /// The level above black that `share` of the picture stays under.
  float percentile(float share) const;
  /// The unclipped cells.
  uint32_t cells() const;
};

}  // namespace ispd
