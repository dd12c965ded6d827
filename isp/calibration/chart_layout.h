#pragma once

#include "isp/calibration/calibration.h"

namespace ispd::calibration {

/// Where the 24 patches lie in a frame, seen in perspective. Places on the chart are in patches, from the
/// centre of dark skin.
class ChartLayout {
public:
  static constexpr int kColumns = 6;
  static constexpr int kRows = 4;
  static constexpr int kPatches = kColumns * kRows;
  /// How far from a patch's centre it is measured, which leaves room for corners that are a little off.
  static constexpr float kReach = 0.2f;

  /// Throws InputError unless the corners can be those of a chart that is in the frame and large enough.
  ChartLayout(const ChartCorners& corners, Size frame);

  std::array<float, 2> pixelAt(float column, float row) const;
  Region patch(int index) const;

private:
  Matrix3 projection_;
};

}  // namespace ispd::calibration
