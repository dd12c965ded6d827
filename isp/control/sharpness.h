#pragma once

#include <array>

namespace ispd {

/// What AF knows of a frame's focus region.
struct Sharpness {
  /// The mean square of the gradients over the level, so the same at any exposure, less what noise adds.
  float contrast = 0;
  /// The standard deviation that noise leaves on that.
  float error = 0;
  /// The same for steps of 8 pixels alone, which outlast blur and noise, and which noise cannot fake.
  float coarse = 0;
  float coarseError = 0;
  /// The brightness of 4x3 parts of the region, over that of the whole.
  std::array<float, 12> layout{};
};

}  // namespace ispd
