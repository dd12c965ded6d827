#pragma once

#include <vector>

#include "tests/reference/raster.h"

namespace ispd::reference {

/// Levels are on the samples' scale, from 0 to 1.
struct Superres {
  int scale = 2;
  int blurSize = 3;
  double blurSigma = 0.8;
  int btvSize = 5;
  double lambda = 0.012;
  double alpha = 0.8;
  int iterations = 10;
  double momentum = 0.7;
  /// 0 for the largest safe step.
  double tau = 0;
  /// 0 to follow the noise.
  double huber = 0;
  double noiseSigma = 0;
};

/// Another frame, and for each of our pixels the motion to it.
struct Neighbour {
  Raster frame;
  Raster motion;
};

/// Removes what alternates from pixel to pixel, along the direction in which the luma changes less.
Raster unzip(const Raster& luma);

/// `motion` continued by `flow`, which has a vector for each 2x2 pixels, and rounded to 64ths.
Raster followFlow(const Raster& motion, const Raster& flow);

Raster superres(const Raster& frame, const std::vector<Neighbour>& neighbours, const Superres& settings);

}  // namespace ispd::reference
