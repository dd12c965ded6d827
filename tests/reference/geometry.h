#pragma once

#include "tests/reference/raster.h"

namespace ispd::reference {

Planes crop(const Planes& picture, int left, int top, int width, int height);
Planes flip(const Planes& picture, bool horizontal, bool vertical);
/// A quarter turn clockwise for each of `turns`.
Planes rotate(const Planes& picture, int turns);

/// Catmull-Rom, widened by the ratio when shrinking. Unless it may `stretch`, it takes the middle part that
/// has the new shape, from a whole pixel on.
Planes scale(const Planes& picture, int width, int height, bool stretch);

}  // namespace ispd::reference
