#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "isp/image/lens_warp.h"

namespace ispd {

/// Where a picture lies on the sensor. Places are measured from the top-left corner, not its pixel's centre.
struct SensorMapping {
  using Place = std::array<float, 2>;

  /// Whether the picture's rows are the sensor's columns.
  bool transposed = false;
  /// For each of the picture's axes: where it starts on the sensor, and the step for each pixel.
  Place first{0, 0};
  Place step{1, 1};
  /// One for each dewarp so far. Behind one, the above lead to its straightened view, which covers the
  /// sensor.
  std::vector<LensWarp> warps{};

  size_t sensorAxis(size_t axis) const { return transposed ? 1 - axis : axis; }
  bool isWarped() const { return !warps.empty(); }
  bool keepsPixels() const { return step[0] * step[0] == 1 && step[1] * step[1] == 1 && !isWarped(); }

  Place toSensor(Place place) const {
    place = toView(place);
    for (size_t i = warps.size(); i-- > 0;)
      place = warps[i].toSensor(place);
    return place;
  }

  Place fromSensor(Place place) const {
    for (const LensWarp& warp : warps)
      place = warp.fromSensor(place);
    return fromView(place);
  }

  /// These two leave the warps out.
  Place toView(Place place) const {
    Place result;
    for (size_t axis = 0; axis < 2; ++axis)
      result[sensorAxis(axis)] = first[axis] + step[axis] * place[axis];
    return result;
  }

  Place fromView(Place place) const {
    return {(place[sensorAxis(0)] - first[0]) / step[0], (place[sensorAxis(1)] - first[1]) / step[1]};
  }

  /// For a new picture whose corner is at `corner` in this one, and whose pixels are `by` of these apart.
  void resample(Place corner, Place by) {
    for (size_t axis = 0; axis < 2; ++axis) {
      first[axis] += step[axis] * corner[axis];
      step[axis] *= by[axis];
    }
  }

  void transpose() { *this = {!transposed, {first[1], first[0]}, {step[1], step[0]}, warps}; }
};

}  // namespace ispd
