#pragma once

#include <deque>

#include "isp/motion/pyramid.h"

namespace ispd {

/// Two channels that hold up to 512 pixels either way, in 64ths.
Plane addVectorPlane(Planner& planner, Size size);

/// By the planner's method, coarse to fine. `finestLevel` gives way to the user's.
Flow addFlow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel);

/// Between the planner's picture, which is YUV or mono, and that of the frame before. An earlier stage's
/// estimate is used if it is fine enough. On a clip's first frame the vectors are finite and mean nothing.
Flow flowToPrevious(Planner& planner, int finestLevel);
Flow flowFromPrevious(Planner& planner, int finestLevel);

/// What Lucas-Kanade needs when `to` is a denoised history.
struct HistorySearch {
  /// The passes read their parameters from here at every launch.
  std::deque<kernel::LucasKanadeParams>& steps;
  /// The last frame's result.
  Plane before;
  /// For the search to write, as in cl_kernels/flow_watch.h. There is none if it has only one level.
  Plane marks;
};

/// Dense pyramidal Lucas-Kanade, with one vector for each 2x2 pixels of the finest level.
Flow addLucasKanadeFlow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel,
                        const HistorySearch* history = nullptr);
/// Duality-based TV-L1 flow (Zach, Pock and Bischof, 2007), with a vector for each pixel of the finest level.
Flow addTvl1Flow(Planner& planner, const Pyramid& from, const Pyramid& to, int finestLevel);
/// Floats for every pixel of `from`: its motion to the right and down, and the residual, which is the mean
/// of |to(x + flow) - from(x)| over the window, in 8-bit levels.
Plane addFlowField(Planner& planner, const Flow& flow, const Plane& from, const Plane& to);

}  // namespace ispd
