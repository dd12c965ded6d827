#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "daemon/sources/simulated/drawing.h"
#include "isp/base/matrix.h"

namespace ispd::simulated {

/// A drawing rendered once, more finely than a sensor sees it, so that a view that has moved by part of a
/// pixel aliases as a real one does.
class Backdrop {
public:
  /// Covers `view` and `margin` of its pixels all round. `response` takes colours to the sensor's channels.
  Backdrop(const Drawing& drawing, const Grid& view, float margin, const Matrix3& response);

  /// Sets the view that sampleRow() takes: the first one, moved by no more than the margin.
  void aim(const Grid& view);
  /// The mean light on each pixel of row `y`, whose even and odd columns see the two `channels`.
  void sampleRow(int y, std::array<int, 2> channels, std::span<float> row) const;

private:
  /// The texels that one pixel covers along one axis.
  struct Footprint {
    int first;
    Vector3 weights;
  };

  Footprint footprint(float offset, int texelCount) const;

  Grid grid_;
  Grid view_;
  std::array<std::vector<uint16_t>, 3> planes_;
  std::vector<Footprint> columns_;
};

}  // namespace ispd::simulated
