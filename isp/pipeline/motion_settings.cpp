#include "isp/pipeline/motion_settings.h"

namespace ispd {

Params MotionSettings::params() {
  return allRebuilding({
      {"method",
       &method,
       {"lk", "tvl1"},
       "Pyramidal Lucas-Kanade, or TV-L1: slower and more exact, for recordings."},
      {"finest_level", &finestLevel, Range{0, 6},
       "Stops after halving the picture so often. Auto is 0, but for `tnr` on more than 640x360 pixels, down "
       "to 512x288 or less."},
      {"levels", &levels, Range{1, 12},
       "The pyramid's levels. Auto halves the shorter side down to between 8 and 19 pixels. With a "
       "`finest_level` of 2 or more, `tnr` searches only four."},
      {"window", &window, Range{3, 21, true}, "Lucas-Kanade: the side of the window, in a level's pixels."},
      {"iterations", &iterations, Range{1, 30},
       "Lucas-Kanade's steps at each level, or TV-L1's after each warp. Auto is 2 and 20. With a "
       "`finest_level` of 2 or more, `tnr` takes 1 on every level but the coarsest."},
      {"min_eigenvalue", &minEigenvalue, Range{0.0001, 1000},
       "Lucas-Kanade: the squared gradient, in 8-bit levels a pixel, under which a window cannot be "
       "tracked."},
      {"warps", &warps, Range{1, 10}, "TV-L1: how often each level is warped and linearised."},
      {"smoothness", &smoothness, Range{0.1, 100},
       "TV-L1: the weight of even motion against the residual in 8-bit levels (1 / lambda). Raise it for "
       "noise."},
  });
}

std::vector<ParamValue> MotionSettings::cheaperSettings(Size size) const {
  constexpr Size kCoarse{240, 135};
  int level = 1;
  while (size.area() >> 2 * level > kCoarse.area() && level < 6)
    ++level;
  if (finestLevel >= level)
    return {};
  return {{"finest_level", std::to_string(level)}};
}

}  // namespace ispd
