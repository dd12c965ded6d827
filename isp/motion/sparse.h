#pragma once

#include <span>

#include "isp/motion/measurements.h"
#include "isp/motion/pyramid.h"
#include "isp/pipeline/graph.h"

/// Sparse pyramidal Lucas-Kanade. Points are a plane of floats whose two channels are x and y.
namespace ispd {

/// `storage` must live as long as the plan.
Plane addPoints(Planner& planner, std::span<const Position> points, Table& storage);

/// The strongest corner in each cell of a grid over `luma`, or -1, -1 for a cell that has none.
Plane addCorners(Planner& planner, const Plane& luma);

/// Planes of floats, of the same size as the points.
struct Tracks {
  Plane motions;   ///< To the right and down.
  Plane verdicts;  ///< 1 if the point was found or else 0, and its residual in 8-bit levels.
};

Tracks addTracks(Planner& planner, const Plane& points, const Pyramid& from, const Pyramid& to);

}  // namespace ispd
