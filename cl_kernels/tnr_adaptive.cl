// A Kalman filter for each cell of 2x2 pixels. Whatever the difference from `history` holds beyond the noise,
// in the 3x3 cells around it, counts as change, and makes the history that much less certain.
//
// The history's variance is kept as a share of the noise variance, which equals the blend's last gain:
// `remaining_before` in, `remaining` out, with a value for each cell. Chroma also gets this frame's
// `luma_remaining`, and `luma`, which is halved as that is.

#include "denoise_params.h"
#include "history.h"
#include "noise_curve.h"
#include "tile.h"

#define CHANNELS (TILE_LAYERS - 1)

// The layer after the differences holds these for each cell, over the noise, in the places of its pixels.
#define CELL_LAYER CHANNELS
enum { SQUARES, SUM, PRIOR, SECOND_SUM };

INLINE floatN cell_value(Cursor here, int value, int right, int down) {
  return tile_at(here, CELL_LAYER, 2 * right + value % 2, 2 * down + value / 2);
}

// The squared gradient in one cell of a block.
INLINE floatN steepness(const Block* block, int cell) {
  floatN sum = 0.0f;
  UNROLLED (c, CHANNELS) {
    UNROLLED (k, 2) {
      const floatN diagonal = block->row[0].at[2 * cell + k].c[c] - block->row[1].at[2 * cell + 1 - k].c[c];
      sum += diagonal * diagonal;
    }
  }
  return sum * (0.5f / CHANNELS);
}

INLINE floatN brightness_of_cell(const Pass* pass, const Block* block, TilePos pos, int cell) {
#if HAS_LUMA
  return gather_over_chroma(pass->luma, pass->src.layout, pos.x + 2 * cell, pos.y);
#else
  return 0.25f * ((block->row[0].at[2 * cell].c[0] + block->row[0].at[2 * cell + 1].c[0]) +
                  (block->row[1].at[2 * cell].c[0] + block->row[1].at[2 * cell + 1].c[0]));
#endif
}

INLINE void compare_block(const Pass* pass, TilePos pos, Cursor cursor, const TnrAdaptiveParams* params) {
  const Pixel motion = block_motion(pass, &params->history, pos.x, pos.y);
  const Block current = load_block(pass, pos.x, pos.y, BORDER_REFLECT101);
  const Block history = load_history(pass, &params->history, pos.x, pos.y, motion, BORDER_REFLECT101);
  const floatN shading = shaded_variance(params->shading, pass->src, pos.x, pos.y);
  floatN before[2];
  load_beside_history(pass->remaining_before, pos.x, pos.y, motion, 1e6f, before);
  Block differences, cells;
  UNROLLED (cell, 2) {
    floatN squares = 0.0f, sums[2] = {0.0f, 0.0f};
    UNROLLED (k, 4) {
      const int r = k / 2, i = 2 * cell + k % 2;
      UNROLLED (c, CHANNELS) {
        const floatN difference = current.row[r].at[i].c[c] - history.row[r].at[i].c[c];
        differences.row[r].at[i].c[c] = difference;
        squares += difference * difference;
        sums[c] += difference;
      }
    }
    const floatN precision =
        reciprocal(shading * noise_variance(&params->noise, brightness_of_cell(pass, &current, pos, cell)));
    floatN prior = larger(before[cell], params->variance_floor);
#if HAS_FLOW
    prior += params->misalignment * motion.c[2] * steepness(&history, cell) * precision;
#endif
    const floatN root = fast_sqrt(precision);
    const floatN values[4] = {squares * precision, sums[0] * root, prior, sums[1] * root};
    UNROLLED (value, 4)
      cells.row[value / 2].at[2 * cell + value % 2].c[0] = values[value];
  }
  set_tile_block(cursor, 0, CHANNELS, differences);
  set_tile_block(cursor, CELL_LAYER, 1, cells);
}

// The mean, over the pixels of its window, of what a cell holds.
INLINE floatN window_mean(Cursor here, int value, int cell) {
  floatN columns[3];
  UNROLLED (k, 3) {
    const int right = cell + k - 1;
    columns[k] = cell_value(here, value, right, -1) + cell_value(here, value, right, 0) +
                 cell_value(here, value, right, 1);
  }
  return (columns[0] + columns[1] + columns[2]) * (1.0f / 36);
}

INLINE floatN gain_of_cell(Cursor here, int cell, const TnrAdaptiveParams* params) {
  floatN squared_mean = 0.0f;
  UNROLLED (c, CHANNELS) {
    const floatN mean = window_mean(here, c ? SECOND_SUM : SUM, cell);
    squared_mean += mean * mean * (1.0f / CHANNELS);
  }
  const floatN prior = cell_value(here, PRIOR, cell, 0), expected = 1.0f + prior;
  const floatN change =
      larger(window_mean(here, SQUARES, cell) * (1.0f / CHANNELS) - params->square_limit * expected,
             params->mean_emphasis * (squared_mean - params->mean_limit * expected));
  return larger(1.0f - reciprocal(expected + larger(change, 0.0f)), params->least_gain);
}

KERNEL void tnr_adaptive(PASS_ARGUMENTS, TnrAdaptiveParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_TILE(tile);
  FOR_EACH_TILE_BLOCK (pos, pass.src)
    compare_block(&pass, pos, cursor_at(tile, pos), &params);
  group_barrier();
  FOR_EACH_BLOCK (pos, pass.dst) {
    const Cursor here = cursor_at(tile, pos);
    Block block = load_block(&pass, pos.x, pos.y, BORDER_REPLICATE);
#if HAS_LUMA
    const Block of_luma = load_over_chroma(pass.luma_remaining, pass.src.layout, pos.x, pos.y);
#endif
    Quad remaining;
    UNROLLED (cell, 2) {
      const floatN own = gain_of_cell(here, cell, &params);
      remaining.at[cell] = zero_pixel();
      UNROLLED (k, 4) {
        const int r = k / 2, i = 2 * cell + k % 2;
#if HAS_LUMA
        // Luma shows motion that chroma's own noise hides.
        const floatN gain = larger(own, of_luma.row[r].at[i].c[0]);
        remaining.at[cell].c[0] += 0.25f * gain;
#else
        const floatN gain = remaining.at[cell].c[0] = own;
#endif
        UNROLLED (c, CHANNELS)
          block.row[r].at[i].c[c] -= (1.0f - gain) * tile_at(here, c, i, r);
      }
    }
    store_pixels(pass.remaining, pos.x >> 1, pos.y >> 1, remaining, 2);
#if HAS_HALVED
    store_averaged(&pass, pass.halved, block, pos.x, pos.y);
#endif
    store_block(&pass, pos.x, pos.y, block);
  }
}
