// Adds what denoising found on a coarser scale. `coarse` has half the width and height.

#include "denoise_params.h"
#include "sampling.h"

INLINE Pixel add_correction(Pixel pixel, PixelCoord coord, const CorrectionParams* params, Plane coarse) {
  const int right = coord.phase % 2, below = coord.phase / 2;
  const intN x = coord.x >> 1, beside = x + (2 * right - 1);
  floatN rows[2];
  UNROLLED (r, 2) {
    const int row = (coord.y >> 1) + r * (2 * below - 1);
    const floatN own = gather_two_apart(undecoded(coarse), x, row);
    const floatN other = gather_two_apart(undecoded(coarse), beside, row);
    rows[r] = blend(own, beside >= (LANES > 1 ? coarse.at.width : 0x7fffffff) ? own : other, 0.25f);
  }
  pixel.c[0] += params->amount * decoded(coarse, blend(rows[0], rows[1], 0.25f));
  return pixel;
}
