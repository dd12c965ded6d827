#pragma once

#include <functional>
#include <span>

#include "tests/reference/raster.h"

namespace ispd::reference {

/// The picture as it would be with `factor` times the light.
Planes brightened(const Planes& picture, double factor);

/// One step of `tnr` in threshold mode. `previous` is its last output.
Planes thresholdTnr(const Planes& current, const Planes& previous, double gain, double lumaThreshold,
                    double chromaThreshold);

/// `tnr` in adaptive mode, for white noise.
struct AdaptiveTnr {
  int frames = 24;
  /// The last output, and for each of its 2x2s the share of the noise variance that is left in it.
  Planes history;
  Planes remaining;
  /// If there is one, it leads from the next frame to the history, with a vector for each 2x2.
  Raster flow;

  /// The variance at a brightness.
  using Noise = std::function<double(double)>;
  static Noise white(double levels) {
    return [levels](double) { return levels * kLevel * levels * kLevel; };
  }

  /// After a gap the history counts for one frame at most.
  const Planes& add(const Planes& current, const Noise& noise, bool afterGap = false);
};

/// `frames` ends with the newest. `threshold` is the sum of the channels'.
Raster tnrRgb(std::span<const Raster> frames, double threshold);

}  // namespace ispd::reference
