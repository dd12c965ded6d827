// Non-local means with a PATCH x PATCH patch and a SEARCH x SEARCH window, over CHANNELS channels.
// Each offset is tried on a whole block at once, so that neighbouring patches share their sums. The search
// yields only a change to each pixel, so half precision costs the picture no bits. A patch of an even size is
// centred on a 2x2, whose pixels share its weight.
//
// Optional planes: `luma` gives chroma its brightness, and `remaining` is as in visible_noise.h. `guide` gets
// a copy of the result at half the size, or at chroma's.
// CORRECTION is how often the picture has been halved. If it has, `dst` gets what the filter adds to `src`.

#include "packed.h"
#include "tile.h"
#include "visible_noise.h"

#define CHANNELS TILE_LAYERS
#define PATCH_RADIUS ((PATCH - 1) / 2)
#define SEARCH_RADIUS (SEARCH / 2)

// The side of the square of pixels that share a weight.
#define SHARING (2 - PATCH % 2)
#define PATCH_ROWS (BLOCK_ROWS + 2 * PATCH_RADIUS)

// Neighbouring offsets are tried together, row by row, from the same registers.
#define RUN (FEW_REGISTERS ? 1 : 4)

#if PATCH * CHANNELS <= 4
#undef RESIDENT_ITEMS
#define RESIDENT_ITEMS (BLOCK_ROWS > 2 ? 384 : 512)
#endif

typedef struct {
  packedN slope[BLOCK_ROWS / 2][2];
  packedN weights[BLOCK_ROWS / SHARING][4 / SHARING];
  packedN changes[BLOCK_ROWS][4][CHANNELS];
} Means;

INLINE Block load_bordered_block(const Pass* pass, int x, int y, const NlmParams* params) {
  Block block = load_block(pass, x, y, BORDER);
#if CONSTANT_BORDER
  FOR_EACH_PIXEL (r, i) {
    const intN column = lane_columns(x + i), row = y + r;
    UNROLLED (c, CHANNELS) {
      block.row[r].at[i].c[c] =
          column < 0 || row < 0 || column >= pass->src.at.width || row >= pass->src.at.height
              ? (floatN)params->border_value
              : block.row[r].at[i].c[c];
    }
  }
#endif
  return block;
}

INLINE void set_packed_block(Cursor cursor, const Block parts[PACK], const NlmParams* params) {
  Block block;
  FOR_EACH_PIXEL (r, i) {
    UNROLLED (c, CHANNELS) {
      block.row[r].at[i].c[c] =
          from_packed(pack(parts[0].row[r].at[i].c[c] * params->scale + params->offset,
                           parts[PACK - 1].row[r].at[i].c[c] * params->scale + params->offset));
    }
  }
  set_tile_block(cursor, 0, CHANNELS, block);
}

INLINE void fill_tile(const Pass* pass, LOCAL float* tile, const NlmParams* params) {
  Block parts[PACK];
  if (tile_inside(pass->src)) {
    FOR_EACH_INNER_BLOCK (pos) {
      UNROLLED (part, PACK)
        parts[part] = load_inner_block(pass->src, pos.x, pos.y + part * TILE_HEIGHT);
      set_packed_block(cursor_at(tile, pos), parts, params);
    }
    return;
  }
  // At an odd edge, a shared weight also looks around the pixel that is missing.
  Plane whole = pass->src;
  whole.at.width += whole.at.width % SHARING;
  whole.at.height += whole.at.height % SHARING;
  FOR_EACH_TILE_BLOCK (pos, whole) {
    UNROLLED (part, PACK)
      parts[part] = load_bordered_block(pass, pos.x, pos.y + part * TILE_HEIGHT, params);
    set_packed_block(cursor_at(tile, pos), parts, params);
  }
}

INLINE packedN packed_at(Cursor cursor, int channel, int dx, int dy) {
  return to_packed(tile_at(cursor, channel, dx, dy));
}

// Noise changes slowly with brightness, so one figure serves each 2x2. `r` is its first row in the block.
INLINE floatN slope_of_cell(const Pass* pass, Cursor here, TilePos pos, int part, int r, int cell,
                            const NlmParams* params) {
  const int y = pos.y + part * TILE_HEIGHT + r;
#if HAS_LUMA
  const floatN brightness = gather_over_chroma(pass->luma, pass->src.layout, pos.x + 2 * cell, y);
#else
  Pixel sum = zero_pixel();
  UNROLLED (c, CHANNELS) {
    UNROLLED (k, 4)
      sum.c[c] += unpacked(packed_at(here, c, 2 * cell + k % 2, r + k / 2), part);
  }
  const floatN brightness = (0.25f * brightness_of(sum, CHANNELS) - params->offset) * (1.0f / params->scale);
#endif
  // Where little noise is left, fine detail is worth more than the last of it.
  const floatN share = larger(remaining_share(pass, pos.x, y, cell), params->least_remaining);
  const floatN variance = noise_variance(&params->noise, brightness) * share *
                          blend(0.55f, params->grain, share) *
                          shaded_variance(params->shading, pass->src, pos.x, y);
  // An infinite slope would leave even the pixel itself no weight.
  return larger(-OCTAVE * params->sharpness / (params->scale * params->scale) * reciprocal(variance),
                HALF ? -6e4f : -1e30f);
}

INLINE void start_means(const Pass* pass, Cursor here, TilePos pos, const NlmParams* params, Means* means) {
  UNROLLED (pair, BLOCK_ROWS / 2) {
    UNROLLED (cell, 2) {
      means->slope[pair][cell] = pack(slope_of_cell(pass, here, pos, 0, 2 * pair, cell, params),
                                      slope_of_cell(pass, here, pos, 1, 2 * pair, cell, params));
    }
  }
  UNROLLED (r, BLOCK_ROWS) {
    UNROLLED (i, 4) {
      means->weights[r / SHARING][i / SHARING] = pack(0.0f, 0.0f);
      UNROLLED (c, CHANNELS)
        means->changes[r][i][c] = pack(0.0f, 0.0f);
    }
  }
}

INLINE packedN difference(Cursor here, Cursor there, int dx, int channel, int x, int y) {
  return packed_sub(packed_at(there, channel, dx + x, y), packed_at(here, channel, x, y));
}

// Adds a pixel's squared difference to `sum`, or starts a sum with it.
INLINE packedN add_square(packedN sum, bool starts, Cursor here, Cursor there, int dx, int column, int y) {
  UNROLLED (c, CHANNELS) {
    const packedN d = difference(here, there, dx, c, column - PATCH_RADIUS, y);
    sum = starts && c == 0 ? packed_mul(d, d) : packed_mad(d, d, sum);
  }
  return sum;
}

// Adds the same offset's difference to a pixel's mean.
INLINE void add_weighted(Cursor here, Cursor there, int dx, int r, int i, packedN weight, Means* means) {
  UNROLLED (c, CHANNELS) {
    // A difference would be one more value to keep, and floats are exact enough without.
    const packedN value = HALF ? difference(here, there, dx, c, i, r) : packed_at(there, c, dx + i, r);
    means->changes[r][i][c] = packed_mad(weight, value, means->changes[r][i][c]);
  }
}

// sum_row() adds the squared differences along a row of the block's patches, which overlap. add_row_pair()
// then adds the offset to rows `r` and `r + 1`.
#if SHARING == 1

INLINE void sum_row(Cursor here, Cursor there, int dx, int y, packedN sums[4]) {
  packedN common = pack(0.0f, 0.0f);
  UNROLLED (k, PATCH - 3)
    common = add_square(common, k == 0, here, there, dx, k + 3, y);
  UNROLLED (cell, 2) {
    packedN shared = common;
    UNROLLED (k, PATCH > 1 ? 2 : 0)
      shared = add_square(shared, PATCH == 3 && k == 0, here, there, dx, (cell ? PATCH : 1) + k, y);
    UNROLLED (k, 2)
      sums[2 * cell + k] = add_square(shared, PATCH == 1, here, there, dx, 2 * cell + k * PATCH, y);
  }
}

INLINE void add_row_pair(Cursor here, Cursor there, int dx, int r, packedN row_sums[][4], float start,
                         float nearness, Means* means) {
  UNROLLED (i, 4) {
    if (FEW_REGISTERS && CHANNELS > 1 && i % 2 == 0)
      forget_tile();
    const packedN slope = means->slope[r / 2][i / 2];
    packedN shared = pack(start, start);
    UNROLLED (k, PATCH_RADIUS)
      shared = packed_mad(packed_add(row_sums[r + 2 * k + 1][i], row_sums[r + 2 * k + 2][i]), slope, shared);
    UNROLLED (k, 2) {
      const packedN weight = packed_weight(row_sums[r + k * PATCH][i], slope, shared, nearness);
      means->weights[r + k][i] = packed_add(means->weights[r + k][i], weight);
      add_weighted(here, there, dx, r + k, i, weight, means);
    }
  }
}

#else

INLINE void sum_row(Cursor here, Cursor there, int dx, int y, packedN sums[4]) {
  packedN common = pack(0.0f, 0.0f);
  UNROLLED (k, PATCH - 2)
    common = add_square(common, k == 0, here, there, dx, k + 2, y);
  UNROLLED (cell, 2) {
    sums[cell] = common;
    UNROLLED (k, 2)
      sums[cell] = add_square(sums[cell], PATCH == 2 && k == 0, here, there, dx, cell * PATCH + k, y);
  }
}

INLINE void add_row_pair(Cursor here, Cursor there, int dx, int r, packedN row_sums[][4], float start,
                         float nearness, Means* means) {
  UNROLLED (cell, 2) {
    if (FEW_REGISTERS && CHANNELS > 1)
      forget_tile();
    packedN distance = packed_add(row_sums[r][cell], row_sums[r + 1][cell]);
    UNROLLED (k, PATCH_RADIUS)
      distance =
          packed_add(distance, packed_add(row_sums[r + 2 * k + 2][cell], row_sums[r + 2 * k + 3][cell]));
    const packedN weight = packed_weight(distance, means->slope[r / 2][cell], pack(start, start), nearness);
    means->weights[r / 2][cell] = packed_add(means->weights[r / 2][cell], weight);
    UNROLLED (k, 4)
      add_weighted(here, there, dx, r + k / 2, 2 * cell + k % 2, weight, means);
  }
}

#endif

// Adds `count` offsets in the search window's row `dy`, from `first` right of quad `quad` on.
INLINE void add_run(Cursor here, int quad, int first, int count, int dy, const NlmParams* params,
                    Means* means) {
  const Cursor there = moved(here, quad, dy);
  packedN row_sums[RUN][PATCH_ROWS][4];
  UNROLLED (row, PATCH_ROWS) {
    UP_TO (k, count, RUN) {
      sum_row(here, there, first + k, row - PATCH_RADIUS, row_sums[k][row]);
      const float dx = 4 * quad + first + k, nearness = -params->falloff * (dx * dx + dy * dy);
      const int r = row - 2 * PATCH_RADIUS - 1;
      if (r >= 0 && r % 2 == 0)
        add_row_pair(here, there, first + k, r, row_sums[k],
                     zero_exponent(nearness) + OCTAVE * params->allowance, nearness, means);
    }
  }
}

// The first `count` of the four offsets that start in a quad.
INLINE void add_quad(Cursor here, int quad, int count, int dy, const NlmParams* params, Means* means) {
  UP_TO (run, (count + RUN - 1) / RUN, 4 / RUN) {
    add_run(here, quad, RUN * run - SEARCH_RADIUS, count - RUN * run < RUN ? count - RUN * run : RUN, dy,
            params, means);
    if (FEW_REGISTERS)
      forget_tile();
  }
}

INLINE void add_window(Cursor here, const NlmParams* params, Means* means) {
#if FEW_REGISTERS && LANES > 1
  // A CPU takes any column, and a short loop stays in its cache of decoded instructions.
  ROLLED for (int dx = -SEARCH_RADIUS; dx <= SEARCH_RADIUS; ++dx) {
    ROLLED for (int dy = -SEARCH_RADIUS; dy <= SEARCH_RADIUS; ++dy)
        add_run(here, 0, dx, 1, dy, params, means);
  }
#else
  ROLLED for (int dy = -SEARCH_RADIUS; dy <= SEARCH_RADIUS; ++dy) {
    ROLLED for (int quad = 0; quad < SEARCH / 4; ++quad) add_quad(here, quad, 4, dy, params, means);
    add_quad(here, SEARCH / 4, SEARCH % 4, dy, params, means);
  }
#endif
}

INLINE Block changes_of(const Means* means, Cursor here, int part, int pair, floatN amount) {
  Block block;
  FOR_EACH_PIXEL (r, i) {
    const int row = 2 * pair + r;
    const floatN inverse = reciprocal(unpacked(means->weights[row / SHARING][i / SHARING], part));
    block.row[r].at[i] = zero_pixel();
    UNROLLED (c, CHANNELS) {
      const floatN mean = unpacked(means->changes[row][i][c], part) * inverse;
      block.row[r].at[i].c[c] = amount * (HALF ? mean : mean - tile_at(here, c, i, row));
    }
  }
  return block;
}

INLINE void store_changed(const Pass* pass, int x, int y, Block changes) {
  Block block = load_block(pass, x, y, BORDER_REPLICATE);
  FOR_EACH_PIXEL (r, i) {
    UNROLLED (c, CHANNELS)
      block.row[r].at[i].c[c] += changes.row[r].at[i].c[c];
  }
#if HAS_GUIDE
  store_averaged(pass, pass->guide, block, x, y);
#endif
  store_block(pass, x, y, CORRECTION ? changes : block);
}

KERNEL void nlm(PASS_ARGUMENTS, NlmParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_TILE(tile);
  LOCAL_ARRAY int votes;
  const bool noisy = tile_is_noisy(&pass, params.fade, params.shading, &votes);
  if (noisy)
    fill_tile(&pass, tile, &params);
  group_barrier();
  FOR_EACH_BLOCK (pos, pass.dst) {
    const Cursor here = cursor_at(tile, pos);
    Means means;
    if (noisy) {
      start_means(&pass, here, pos, &params, &means);
      add_window(here, &params, &means);
    }
    UNROLLED (part, PACK) {
      UNROLLED (pair, BLOCK_ROWS / 2) {
        const int y = pos.y + part * TILE_HEIGHT + 2 * pair;
        Block changes = zero_block();
        if (noisy) {
          const floatN amount = filter_amount(&pass, pos.x, y, params.fade, params.shading);
          changes = changes_of(&means, here, part, pair, amount * (1.0f / params.scale));
        }
        store_changed(&pass, pos.x, y, changes);
      }
    }
  }
}
