#include "isp/calibration/chart_layout.h"

#include <algorithm>
#include <cmath>

#include "isp/base/text.h"

namespace ispd::calibration {
namespace {

/// Twice the signed area of the triangle at one corner.
float turnAt(const ChartCorners& corners, size_t corner) {
  const auto [x, y] = corners[corner];
  const auto [nextX, nextY] = corners[(corner + 1) % 4];
  const auto [lastX, lastY] = corners[(corner + 3) % 4];
  return (nextX - x) * (lastY - y) - (nextY - y) * (lastX - x);
}

}  // namespace

ChartLayout::ChartLayout(const ChartCorners& corners, Size frame) {
  constexpr int kSmallestRegion = 6;
  for (size_t i = 0; i < 4; ++i) {
    const auto [x, y] = corners[i];
    if (!(x >= 0 && y >= 0 && x < frame.width && y < frame.height))
      throw InputError("the corner {:g},{:g} lies outside the frame, which is {}; show the whole chart", x, y,
                       toString(frame));
    // Either way round will do, since a camera may mirror the picture.
    if (turnAt(corners, i) * turnAt(corners, 0) <= 0)
      throw BadCorners("the corners do not go round a chart");
  }

  // In homogeneous coordinates, a corner's weight is the area of the triangle opposite.
  const auto weighted = [&](size_t i) {
    const float weight = turnAt(corners, (i + 2) % 4) / turnAt(corners, 2);
    return Vector3{weight * corners[i][0], weight * corners[i][1], weight};
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    const float origin = weighted(0)[axis];
    projection_.rows[axis] = {(weighted(1)[axis] - origin) / (kColumns - 1),
                              (weighted(3)[axis] - origin) / (kRows - 1), origin};
  }

  for (int index = 0; index < kPatches; ++index) {
    const auto [left, top, size] = patch(index);
    if (size.width < kSmallestRegion)
      throw InputError("the chart is too small to measure; bring it nearer, or check the corners");
    if (left < 0 || top < 0 || left + size.width > frame.width || top + size.height > frame.height)
      throw InputError("patch {} is cut off by the edge of the frame; show the whole chart", index + 1);
  }
}

std::array<float, 2> ChartLayout::pixelAt(float column, float row) const {
  const auto [x, y, weight] = projection_ * Vector3{column, row, 1};
  return {x / weight, y / weight};
}

Region ChartLayout::patch(int index) const {
  const int column = index % kColumns;
  const int row = index / kColumns;
  const std::array<float, 2> centre = pixelAt(column, row);
  const auto distanceTo = [&](int otherColumn, int otherRow) {
    const auto [x, y] = pixelAt(otherColumn, otherRow);
    return std::hypot(x - centre[0], y - centre[1]);
  };
  const float pitch = std::min(distanceTo(column ^ 1, row), distanceTo(column, row ^ 1));
  const int reach = static_cast<int>(std::lround(kReach * pitch));
  return {static_cast<int>(centre[0]) + 1 - reach,
          static_cast<int>(centre[1]) + 1 - reach,
          {2 * reach, 2 * reach}};
}

}  // namespace ispd::calibration
