#pragma once

#include "isp/pipeline/motion_planes.h"

namespace ispd {

class Planner;

/// How many levels a picture gets, with its own.
int pyramidLevels(const Planner& planner, Size size);

/// Adds halvings until there are `count` levels. Those finer than `finestLevel` may be left empty.
Pyramid extendPyramid(Planner& planner, Pyramid pyramid, int count, int finestLevel);

/// `luma` has one channel.
Pyramid addPyramid(Planner& planner, const Plane& luma, int finestLevel = 0);

}  // namespace ispd
