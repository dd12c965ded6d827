// Reads what a temporal filter left at the last frame, from where the scene was then. With HAS_FLOW the pass
// has a `flow` to that frame, and without it nothing moves.

#include "denoise_params.h"
#include "flow.h"

// In the pixels of `src`. A whole block moves as one, so that its pixels share their neighbours and weights.
// c[2] is how sure the motion is, from 0 to 1.
INLINE Pixel block_motion(const Pass* pass, const HistoryParams* params, int x, int y) {
#if HAS_FLOW
  const float across = 1 << pass->src.layout.halved_x, down = 1 << pass->src.layout.halved_y;
  Pixel motion = flow_at(pass->flow, &params->grid, (to_floatN(lane_columns(x)) + 2.0f) * across - 0.5f,
                         (y + 1.0f) * down - 0.5f);
  // Noise reads as a few tenths of a pixel, and would blur what stands still.
  const floatN squared = 16.0f * (motion.c[0] * motion.c[0] + motion.c[1] * motion.c[1]);
  motion.c[2] = squared * squared * reciprocal(squared * squared + 1.0f);
  motion.c[0] *= motion.c[2] * (1.0f / across);
  motion.c[1] *= motion.c[2] * (1.0f / down);
  return motion;
#else
  return zero_pixel();
#endif
}

INLINE bool stands_still(Pixel motion) {
#if HAS_FLOW
  return !any_lane(motion.c[2] > 0.0f);
#else
  return true;
#endif
}

// Adds seven pixels of a row to the block's rows, by the weights `upper` and `lower`.
INLINE void add_warped_row(Layout layout, const Pixel pixels[7], const floatN* across, floatN upper,
                           floatN lower, Block* block) {
  UNROLLED (i, 4) {
    FOR_EACH_CHANNEL (c, layout) {
      floatN sum = 0.0f;
      UNROLLED (tap, 4)
        sum += across[tap] * pixels[i + tap].c[c];
      block->row[0].at[i].c[c] += upper * sum;
      block->row[1].at[i].c[c] += lower * sum;
    }
  }
}

INLINE Block warped_block(Plane plane, int x, int y, Pixel motion, int border) {
  // Sharper than Catmull-Rom, whose blur adds up from frame to frame. Any more, and ripples would grow.
  const float sharpness = 0.625f;
  const floatN whole_x = round_down(motion.c[0]), whole_y = round_down(motion.c[1]);
  floatN across[4], down[4];
  cubic_weights(motion.c[0] - whole_x, sharpness, across);
  cubic_weights(motion.c[1] - whole_y, sharpness, down);
  const intN left = lane_columns(x - 1) + to_intN(whole_x), top = y - 1 + to_intN(whole_y);

  // The weights add up to 1, so samples are decoded after the filter.
  Block block = zero_block();
  Pixel pixels[7];
  if (window_inside(plane, left, top, 7, 5)) {
    UNROLLED (row, 5) {
      gather_run(undecoded(plane), left, top + row, 7, pixels);
      add_warped_row(plane.layout, pixels, across, row < 4 ? down[row % 4] : (floatN)0.0f,
                     row > 0 ? down[(row + 3) % 4] : (floatN)0.0f, &block);
    }
  } else {
    floatN lower = 0.0f;
    ROLLED for (int row = 0; row < 5; ++row) {
      UNROLLED (i, 7) {
        pixels[i] = gather_pixel(undecoded(plane), fold(left + i, plane.at.width, border),
                                 fold(top + row, plane.at.height, border));
      }
      add_warped_row(plane.layout, pixels, across, down[0], lower, &block);
      lower = down[0];
      UNROLLED (tap, 4)
        down[tap] = tap < 3 ? down[(tap + 1) % 4] : (floatN)0.0f;
    }
  }
  FOR_EACH_PIXEL (r, i) {
    FOR_EACH_CHANNEL (c, plane.layout)
      block.row[r].at[i].c[c] = decoded(plane, block.row[r].at[i].c[c]);
  }
  return block;
}

INLINE Block load_history(const Pass* pass, const HistoryParams* params, int x, int y, Pixel motion,
                          int border) {
  Block block;
  if (stands_still(motion))
    block = load_plane_block(pass->history, x, y, border);
  else
    block = warped_block(pass->history, x, y, motion, border);
  FOR_EACH_PIXEL (r, i) {
    FOR_EACH_CHANNEL (c, pass->src.layout)
      block.row[r].at[i].c[c] = block.row[r].at[i].c[c] * params->scale + params->offset;
#if ROOT_LUMA
    const floatN root = block.row[r].at[i].c[0];
    block.row[r].at[i].c[0] = fast_sqrt(larger(root * root + params->square_offset, 0.0f));
#endif
  }
  return block;
}

// What a side plane of half the history's size has for the block's two 2x2s, from the nearest ones. What
// comes from outside the frame is `unknown`.
INLINE void load_beside_history(Plane plane, int x, int y, Pixel motion, float unknown, floatN values[2]) {
  if (stands_still(motion)) {
    const Quad pair = load_pair(plane, x >> 1, y >> 1);
    UNROLLED (cell, 2)
      values[cell] = pair.at[cell].c[0];
    return;
  }
  const intN left = (lane_columns(x) >> 1) + to_intN(round_down(0.5f * motion.c[0] + 0.5f));
  const intN row = (y >> 1) + to_intN(round_down(0.5f * motion.c[1] + 0.5f));
  UNROLLED (cell, 2) {
    const intN column = left + cell;
    const floatN nearest = gather_nearest(plane, column, row).c[0];
    values[cell] = column < 0 || row < 0 || column >= plane.at.width || row >= plane.at.height
                       ? (floatN)unknown
                       : nearest;
  }
}
