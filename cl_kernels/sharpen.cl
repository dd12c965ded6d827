// Unsharp mask against a 3x3 binomial blur.

#include "color_params.h"
#include "tile.h"

INLINE floatN sharpened(Cursor here, int layer, int r, int i, const SharpenParams* params) {
  const floatN centre = tile_at(here, layer, i, r);
  floatN blurred[3], lows[3], highs[3];
  // Each step starts with what two of the block's pixels have in common, which is then worked out once.
  UNROLLED (k, 3) {
    const int x = k < 2 ? (i & 2) + k : i + 2 * (i % 2) - 1;
    const floatN upper = tile_at(here, layer, x, 0), lower = tile_at(here, layer, x, 1);
    const floatN outer = tile_at(here, layer, x, 3 * r - 1);
    blurred[k] = r ? 2.0f * lower + (upper + outer) : 2.0f * upper + (lower + outer);
    lows[k] = smaller(smaller(upper, lower), outer);
    highs[k] = larger(larger(upper, lower), outer);
  }
  const floatN darkest = smaller(smaller(lows[0], lows[1]), lows[2]);
  const floatN brightest = larger(larger(highs[0], highs[1]), highs[2]);
  const floatN detail = centre - 0.0625f * (2.0f * blurred[i % 2] + (blurred[1 - i % 2] + blurred[2]));
  const floatN cored = detail - clamped(detail, -params->threshold, params->threshold);
  // Staying close to the neighbours' own range is what keeps halos away.
  return saturated(
      clamped(centre + params->amount * cored, darkest - params->overshoot, brightest + params->overshoot));
}

KERNEL void sharpen(PASS_ARGUMENTS, SharpenParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_TILE(tile);
  load_tile(&pass, tile);
  FOR_EACH_BLOCK (pos, pass.dst) {
    Block block;
    FOR_EACH_PIXEL (r, i) {
      block.row[r].at[i] = zero_pixel();
      UNROLLED (c, TILE_LAYERS)
        block.row[r].at[i].c[c] = sharpened(cursor_at(tile, pos), c, r, i, &params);
    }
    store_block(&pass, pos.x, pos.y, block);
  }
}
