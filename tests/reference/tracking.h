#pragma once

#include <vector>

#include "tests/reference/raster.h"

namespace ispd::reference {

struct Place {
  double x = 0;
  double y = 0;

  bool operator==(const Place&) const = default;
};

/// Motion right and down, and the window's mean absolute residual in levels, for every pixel. `vectors` has
/// one for each square of `side` pixels.
Raster flowField(const Raster& vectors, double side, const Raster& from, const Raster& to, int window);

/// In reading order of the cells. `least` is in squared levels.
std::vector<Place> corners(const Raster& picture, int cell, double least);

struct Tracking {
  int window = 21;
  int iterations = 20;
  double leastEigenvalue = 0.1;  ///< In squared levels.
};

struct Tracked {
  Place motion;
  bool found = false;
  double residual = 0;  ///< In levels.
};

/// The pyramids start at full resolution.
Tracked track(const std::vector<Raster>& from, const std::vector<Raster>& to, Place start, Tracking settings);

}  // namespace ispd::reference
