// Where spatial denoising has anything to do. The optional plane `remaining` is the share of the noise
// variance that temporal denoising left in each 2x2, before the picture was halved CORRECTION times.
//
// The filter fades out with that noise, block by block, so leaving out a block or a tile in which it has
// faded changes nothing.

#include "denoise_params.h"
#include "noise_curve.h"

// For one of the two 2x2s of the block at (x, y).
INLINE floatN remaining_share(const Pass* pass, int x, int y, int cell) {
#if HAS_REMAINING
  return gather_nearest(pass->remaining, (lane_columns(x + 2 * cell + 1) << CORRECTION) >> 1,
                        ((y + 1) << CORRECTION) >> 1)
      .c[0];
#else
  return 1.0f;
#endif
}

// How much of the filter's change the block at (x, y) gets, from 0 to 1.
INLINE floatN filter_amount(const Pass* pass, int x, int y, NoiseFade fade, ShadedNoise shading) {
  const floatN share = remaining_share(pass, x, y, 0) + remaining_share(pass, x, y, 1);
  return saturated_mad(share * shaded_variance(shading, pass->src, x, y), 0.5f * fade.slope, fade.start);
}

// The same for all of the work-group's items.
INLINE bool tile_is_noisy(const Pass* pass, NoiseFade fade, ShadedNoise shading, LOCAL int* votes) {
  if (fade.everywhere)
    return true;
  bool noisy = false;
  FOR_EACH_BLOCK (pos, pass->dst) {
    UNROLLED (part, PACK) {
      UNROLLED (pair, BLOCK_ROWS / 2) {
        const int y = pos.y + part * TILE_HEIGHT + 2 * pair;
        noisy = noisy || any_lane(filter_amount(pass, pos.x, y, fade, shading) > 0.0f);
      }
    }
  }
  return any_item(noisy, votes);
}
