// Non-local means with a PATCH x PATCH patch and a SEARCH x SEARCH window, over CHANNELS channels.
// Each offset is tried on a whole block at once, so that neighbouring patches share their sums.
//
// Optional planes: `luma` gives chroma its brightness, and `remaining` is the share of the noise variance
// that temporal denoising left. `guide` gets a copy of the result at chroma's sampling.

#include "noise_curve.h"
#include "tile.h"

#define CHANNELS TILE_LAYERS
#define PATCH_RADIUS (PATCH / 2)
#define SEARCH_RADIUS (SEARCH / 2)

// A GPU tries a run of offsets from the same registers. A CPU has too few, and reads the cache instead.
#define RUN (LANES > 1 ? 1 : PATCH * CHANNELS <= 6 && SEARCH <= 11 ? SEARCH : 4)

typedef struct {
  NoiseCurve noise;
  // log2(weight) = min(allowance - sharpness * squared patch distance / variance, 0) - falloff * r^2
  float sharpness;
  float allowance;
  float falloff;
  float least_remaining;
  float border_value;
  float grain;  // A factor on the variance of noise that no temporal denoising has touched.
  float shading;
} NlmParams;

typedef struct {
  floatN slope[BLOCK_ROWS][4];
  floatN weights[BLOCK_ROWS][4];
  floatN sums[BLOCK_ROWS][4][CHANNELS];  // Of weighted differences from the pixel itself.
} Means;

INLINE void fill_tile(const Pass* pass, LOCAL float* tile, const NlmParams* params) {
  FOR_EACH_TILE_BLOCK (spot, pass->src) {
    Block block = load_block(pass, spot.x, spot.y, BORDER);
#if CONSTANT_BORDER
    FOR_EACH_PIXEL (r, i) {
      const intN x = lane_columns(spot.x + i), y = spot.y + r;
      UNROLLED (c, CHANNELS) {
        block.row[r].at[i].c[c] = x < 0 || y < 0 || x >= pass->src.at.width || y >= pass->src.at.height
                                      ? (floatN)params->border_value
                                      : block.row[r].at[i].c[c];
      }
    }
#endif
    set_tile_block(cursor_at(tile, spot), 0, CHANNELS, block);
  }
  group_barrier();
}

// Noise changes slowly with brightness, so one figure serves each 2x2.
INLINE floatN variance_at(const Pass* pass, Cursor here, Spot spot, int r, int i, const NlmParams* params) {
#if HAS_LUMA
  return noise_variance(&params->noise,
                        gather_over_chroma(pass->luma, pass->src.layout, spot.x + i, spot.y + r));
#else
  Pixel mean = zero_pixel();
  UNROLLED (c, CHANNELS) {
    UNROLLED (k, 4)
      mean.c[c] += 0.25f * tile_at(here, c, i + k % 2, r + k / 2);
  }
  return noise_variance(&params->noise, brightness_of(mean, CHANNELS));
#endif
}

INLINE void start_means(const Pass* pass, Cursor here, Spot spot, const NlmParams* params, Means* means) {
  UNROLLED (r, BLOCK_ROWS) {
#if HAS_REMAINING
    const Quad remaining = load_quad(pass->remaining, spot.x, spot.y + r);
#endif
    const floatN shading = shaded_variance(params->shading, pass->src, spot.x, spot.y + (r & ~1));
    UNROLLED (i, 4) {
      floatN variance = shading * variance_at(pass, here, spot, r & ~1, i & ~1, params);
#if HAS_REMAINING
      // Where little noise is left, fine detail is worth more than the last of it.
      const floatN share = larger(remaining.at[i].c[0], params->least_remaining);
      variance *= share * blend(0.4f, params->grain, share);
#else
      variance *= params->grain;
#endif
      means->slope[r][i] = -params->sharpness * reciprocal(variance);
      means->weights[r][i] = 0.0f;
      UNROLLED (c, CHANNELS)
        means->sums[r][i][c] = 0.0f;
    }
  }
}

// Adds the neighbours that lie `dx` pixels right of `there`.
INLINE void add_offset(Cursor here, Cursor there, int dx, float nearness, float allowance, Means* means) {
#define DIFFERENCE(c, r, i) (tile_at(there, c, dx + (i), r) - tile_at(here, c, i, r))
  floatN row_sums[BLOCK_ROWS + PATCH - 1][4], distance[4];
  UNROLLED (row, BLOCK_ROWS + PATCH - 1) {
    floatN sum = 0.0f;
    UNROLLED (column, 4 + PATCH - 1) {
      UNROLLED (c, CHANNELS) {
        const floatN entering = DIFFERENCE(c, row - PATCH_RADIUS, column - PATCH_RADIUS);
        sum += entering * entering;
        if (column >= PATCH) {
          const floatN leaving = DIFFERENCE(c, row - PATCH_RADIUS, column - PATCH_RADIUS - PATCH);
          sum -= leaving * leaving;
        }
      }
      if (column >= PATCH - 1)
        row_sums[row][column - (PATCH - 1)] = sum;
    }

    const int r = row - (PATCH - 1);
    UNROLLED (i, 4) {
      distance[i] = row == 0 ? row_sums[row][i] : distance[i] + row_sums[row][i];
      if (r < 0)
        continue;
      const floatN weight =
          rough_exp2(smaller(distance[i] * means->slope[r][i] + (allowance + nearness), nearness));
      means->weights[r][i] += weight;
      UNROLLED (c, CHANNELS)
        means->sums[r][i][c] += weight * DIFFERENCE(c, r, i);
      distance[i] -= row_sums[r][i];
    }
  }
#undef DIFFERENCE
}

#if HAS_GUIDE
INLINE void store_guide(const Pass* pass, const Block* block, int x, int y) {
  // Luma in the place of U is averaged down as U would be.
  Block moved_up = *block;
  FOR_EACH_PIXEL (r, i)
    moved_up.row[r].at[i].c[1] = block->row[r].at[i].c[0];
  store_chroma(pass, pass->guide, &moved_up, x, y);
}
#endif

KERNEL void nlm(PASS_ARGUMENTS, NlmParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_TILE(tile);
  fill_tile(&pass, tile, &params);
  FOR_EACH_BLOCK (spot, pass.dst) {
    const Cursor here = cursor_at(tile, spot);
    Means means;
    start_means(&pass, here, spot, &params, &means);
    ROLLED for (int dy = -SEARCH_RADIUS; dy <= SEARCH_RADIUS; ++dy) {
      ROLLED for (uint run = 0; run < (SEARCH + RUN - 1) / RUN; ++run) {
        UNROLLED (k, RUN) {
          const int dx = (int)run * RUN + k - SEARCH_RADIUS;
          if (dx <= SEARCH_RADIUS) {
            add_offset(here, moved(here, run * RUN / 4, dy), (int)(run * RUN % 4) + k - SEARCH_RADIUS,
                       -params.falloff * (dx * dx + dy * dy), params.allowance, &means);
          }
        }
      }
    }
    UNROLLED (pair, BLOCK_ROWS / 2) {
      Block block;
      FOR_EACH_PIXEL (r, i) {
        const int row = 2 * pair + r;
        block.row[r].at[i] = zero_pixel();
        UNROLLED (c, CHANNELS) {
          block.row[r].at[i].c[c] =
              tile_at(here, c, i, row) + means.sums[row][i][c] * reciprocal(means.weights[row][i]);
        }
      }
      store_block(&pass, spot.x, spot.y + 2 * pair, block);
#if HAS_GUIDE
      store_guide(&pass, &block, spot.x, spot.y + 2 * pair);
#endif
    }
  }
}
