// Removes the blotches of colour that are wider than the search of nlm.cl. Each pixel of chroma becomes the
// weighted mean of a few pixels in a window around it: of every fourth each way, those that a chequerboard
// picks. The first filter has made the plane smooth enough for so few to stand for all, and for single pixels
// to be compared in place of patches.
//
// `luma` is the denoised luma at chroma's sampling. `remaining` is as in visible_noise.h.

#define CORRECTION 0

#include "tile.h"
#include "visible_noise.h"

#define SPACING 4
#define TAPS (HALO / SPACING)
#define LUMA_LAYER 2

INLINE void fill_tile(const Pass* pass, LOCAL float* tile) {
  if (tile_inside(pass->src)) {
    FOR_EACH_INNER_BLOCK (pos) {
      set_tile_block(cursor_at(tile, pos), 0, 2, load_inner_block(pass->src, pos.x, pos.y));
      set_tile_block(cursor_at(tile, pos), LUMA_LAYER, 1, load_inner_block(pass->luma, pos.x, pos.y));
    }
    return;
  }
  FOR_EACH_TILE_BLOCK (pos, pass->src) {
    const Cursor cursor = cursor_at(tile, pos);
    set_tile_block(cursor, 0, 2, load_block(pass, pos.x, pos.y, BORDER_REFLECT101));
    set_tile_block(cursor, LUMA_LAYER, 1, load_plane_block(pass->luma, pos.x, pos.y, BORDER_REFLECT101));
  }
}

INLINE void add_neighbour(Cursor here, Cursor there, int r, int i, floatN slope, float luma_weight,
                          Pixel* sum) {
  const floatN u = tile_at(there, 0, i, r) - tile_at(here, 0, i, r);
  const floatN v = tile_at(there, 1, i, r) - tile_at(here, 1, i, r);
  const floatN y =
      luma_weight * tile_at(there, LUMA_LAYER, i, r) - luma_weight * tile_at(here, LUMA_LAYER, i, r);
  // A weight with no tail, or the many pixels around a small object would outvote it.
  const floatN likeness = saturated_mad(slope, u * u + v * v + y * y, 1.0f);
  const floatN weight = likeness * likeness;
  sum->c[0] += weight * u;
  sum->c[1] += weight * v;
  sum->c[2] += weight;
}

// The weighted sums of the differences in U and V, and of the weights.
INLINE Block sum_window(Cursor here, const floatN slopes[2], float luma_weight) {
  Block sums = zero_block();
  ROLLED for (int row = -TAPS; row <= TAPS; ++row) {
    const int reach = TAPS - ((row + TAPS) & 1);
    ROLLED for (int tap = -reach; tap <= reach; tap += 2) {
      FOR_EACH_PIXEL (r, i)
        add_neighbour(here, moved(here, tap, SPACING * row), r, i, slopes[i / 2], luma_weight,
                      &sums.row[r].at[i]);
    }
  }
  return sums;
}

KERNEL void nlm_coarse(PASS_ARGUMENTS, NlmCoarseParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_TILE(tile);
  LOCAL_ARRAY int votes;
  const bool noisy = tile_is_noisy(&pass, params.fade, params.shading, &votes);
  if (noisy)
    fill_tile(&pass, tile);
  group_barrier();
  FOR_EACH_BLOCK (pos, pass.dst) {
    Block block = load_block(&pass, pos.x, pos.y, BORDER_REPLICATE);
    if (noisy) {
      const Cursor here = cursor_at(tile, pos);
      floatN slopes[2];
      UNROLLED (cell, 2) {
        slopes[cell] = -reciprocal(noise_variance(&params.reach, tile_at(here, LUMA_LAYER, 2 * cell, 0)) *
                                   shaded_variance(params.shading, pass.src, pos.x, pos.y) *
                                   larger(remaining_share(&pass, pos.x, pos.y, cell), 1e-3f));
      }
      const floatN amount = filter_amount(&pass, pos.x, pos.y, params.fade, params.shading);
      const Block sums = sum_window(here, slopes, params.luma_weight);
      FOR_EACH_PIXEL (r, i) {
        UNROLLED (c, 2)
          block.row[r].at[i].c[c] += sums.row[r].at[i].c[c] * (amount * reciprocal(sums.row[r].at[i].c[2]));
      }
    }
    store_block(&pass, pos.x, pos.y, block);
  }
}
