#pragma once

#include <optional>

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

/// A rectangle as a user gives it. Without a size it reaches the far edges, and without a place it is
/// centred.
struct Region {
  Size size;
  std::optional<int> left;
  std::optional<int> top;
};

/// Throws InputError if the region does not fit.
void addCrop(Planner& planner, const Region& region);

/// Returns about what share of the noise variance is left.
float addScaling(Planner& planner, Size size, Fit fit);

}  // namespace ispd
