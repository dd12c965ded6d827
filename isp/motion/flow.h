#pragma once

#include "isp/motion/pyramid.h"

namespace ispd {

/// How a flow's vectors lie over a picture. Mirrors cl_kernels/flow.h.
struct FlowGrid {
  /// Pixel x of the picture is at firstX + density * x among the vectors.
  float density = 1;
  float firstX = 0;
  float firstY = 0;
  /// The picture's pixels for a vector of length 1.
  float unit = 1;

  /// One vector for each square of `side` pixels.
  static FlowGrid ofSquares(float side) { return {1 / side, 0.5f / side - 0.5f, 0.5f / side - 0.5f}; }
};

/// Motion from a picture A to a picture B: A(x) is about B(x + flow).
struct Flow {
  Plane vectors;
  FlowGrid grid;

  explicit operator bool() const { return static_cast<bool>(vectors); }
};

/// What has been estimated about a picture so far, for later stages to share.
struct Motion {
  Pyramid pyramid;
  Flow toPrevious;
  Flow fromPrevious;
};

/// Two channels that hold up to 512 pixels either way, in 64ths.
Plane addVectorPlane(Planner& planner, Size size);

/// By the planner's method, coarse to fine. `finestLevel` gives way to the user's.
Flow addFlow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel);

/// Between the planner's picture, which is YUV or mono, and that of the frame before. An earlier stage's
/// estimate is used if it is fine enough. On a clip's first frame the vectors are finite and mean nothing.
Flow flowToPrevious(Planner& planner, int finestLevel);
Flow flowFromPrevious(Planner& planner, int finestLevel);

}  // namespace ispd
