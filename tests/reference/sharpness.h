#pragma once

#include <array>

#include "tests/reference/raster.h"

namespace ispd::reference {

/// Of the greens in 16x16 pixels of a mosaic. Each pair is for those in even rows, and those in odd rows.
struct FocusCell {
  double level = 0;
  /// The mean square of the step to the next green of the kind, across and down.
  std::array<double, 2> energy{};
  /// The right half's mean less the left half's, and the lower half's less the upper half's.
  std::array<double, 2> across{};
  std::array<double, 2> down{};
  /// The highest level that both greens of a 2x2 reach.
  double peak = 0;
  /// The lowest that any step starts or ends at.
  double least = 1;
};

/// `greenX` is the column of the green in even rows.
FocusCell measureFocus(const Raster& mosaic, int greenX, int left, int top);

}  // namespace ispd::reference
