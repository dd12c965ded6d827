// Reads what a temporal filter left at the last frame, from where the scene was then. With HAS_FLOW the pass
// has a `flow` to that frame, and without it nothing moves.

#include "flow.h"

typedef struct {
  FlowGrid grid;
  // Brings the history to this frame's exposure.
  float scale;
  float offset;
} HistoryParams;

#if HAS_FLOW

// In the pixels of `src`. A whole block moves as one, so that its pixels share their neighbours and weights.
INLINE Pixel block_motion(const Pass* pass, const HistoryParams* params, int x, int y) {
  const float across = 1 << pass->src.layout.halved_x, down = 1 << pass->src.layout.halved_y;
  Pixel motion = flow_at(pass->flow, &params->grid, (to_floatN(lane_columns(x)) + 2.0f) * across - 0.5f,
                         (y + 1.0f) * down - 0.5f);
  // Noise reads as a few tenths of a pixel, and would blur what stands still. c[2] is how sure the motion is.
  const floatN squared = 16.0f * (motion.c[0] * motion.c[0] + motion.c[1] * motion.c[1]);
  motion.c[2] = squared * squared * reciprocal(squared * squared + 1.0f);
  motion.c[0] *= motion.c[2] * (1.0f / across);
  motion.c[1] *= motion.c[2] * (1.0f / down);
  return motion;
}

INLINE Block warped_block(Plane plane, int x, int y, Pixel motion, int border) {
  // Sharper than Catmull-Rom, whose blur adds up from frame to frame. Any more, and ripples would grow.
  const float sharpness = 0.625f;
  const floatN whole_x = round_down(motion.c[0]), whole_y = round_down(motion.c[1]);
  floatN across[4], down[4];
  cubic_weights(motion.c[0] - whole_x, sharpness, across);
  cubic_weights(motion.c[1] - whole_y, sharpness, down);
  const intN left = lane_columns(x - 1) + to_intN(whole_x), top = y - 1 + to_intN(whole_y);

  Block block;
  FOR_EACH_PIXEL (r, i)
    block.row[r].at[i] = zero_pixel();
  floatN lower = 0.0f;  // The weight of a row in the block's second.
  ROLLED for (int row = 0; row < 5; ++row) {
    Pixel pixels[7];
    UNROLLED (i, 7)
      pixels[i] = gather_pixel(plane, fold(left + i, plane.at.width, border),
                               fold(top + row, plane.at.height, border));
    UNROLLED (i, 4) {
      UNROLLED (c, plane.layout.channels) {
        floatN sum = 0.0f;
        UNROLLED (tap, 4)
          sum += across[tap] * pixels[i + tap].c[c];
        block.row[0].at[i].c[c] += down[0] * sum;
        block.row[1].at[i].c[c] += lower * sum;
      }
    }
    lower = down[0];
    UNROLLED (tap, 4)
      down[tap] = tap < 3 ? down[(tap + 1) % 4] : (floatN)0.0f;
  }
  return block;
}

#endif

INLINE Block load_history(const Pass* pass, const HistoryParams* params, int x, int y, int border) {
#if HAS_FLOW
  Block block = warped_block(pass->history, x, y, block_motion(pass, params, x, y), border);
#else
  Block block = load_plane_block(pass->history, x, y, border);
#endif
  FOR_EACH_PIXEL (r, i) {
    UNROLLED (c, pass->src.layout.channels)
      block.row[r].at[i].c[c] = block.row[r].at[i].c[c] * params->scale + params->offset;
  }
  return block;
}

// A side plane of the history, from the nearest pixels. What comes from outside the frame is `unknown`.
// c[1] says how far the block is taken to move, from 0 to 1.
INLINE Block load_beside_history(const Pass* pass, const HistoryParams* params, Plane plane, int x, int y,
                                 float unknown) {
#if HAS_FLOW
  const Pixel motion = block_motion(pass, params, x, y);
  const intN left = lane_columns(x) + to_intN(round_down(motion.c[0] + 0.5f));
  const intN top = y + to_intN(round_down(motion.c[1] + 0.5f));
  Block block;
  FOR_EACH_PIXEL (r, i) {
    const intN column = clamped_index(left + i, plane.at.width),
               row = clamped_index(top + r, plane.at.height);
    block.row[r].at[i] = gather_pixel(plane, column, row);
    const floatN known = row == top + r ? block.row[r].at[i].c[0] : (floatN)unknown;
    block.row[r].at[i].c[0] = column == left + i ? known : (floatN)unknown;
    block.row[r].at[i].c[1] = motion.c[2];
  }
  return block;
#else
  return load_plane_block(plane, x, y, BORDER_REPLICATE);
#endif
}
