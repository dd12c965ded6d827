#pragma once

#include "isp/image/output_format.h"
#include "isp/pipeline/planner.h"

/// Changes of size and orientation, which stages and output tails share. Side planes follow the picture.
namespace ispd {

/// Takes the part of the picture at (left, top), mirrors it, and then swaps rows and columns if told to.
struct Remap {
  Size size;
  int left = 0;
  int top = 0;
  bool mirrorX = false;
  bool mirrorY = false;
  bool transpose = false;
};

void addRemap(Planner& planner, const Remap& remap);

/// Returns about what share of the noise variance is left.
float addScaling(Planner& planner, Size size, Fit fit);

}  // namespace ispd
