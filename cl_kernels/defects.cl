// Replaces hot, dead and focus pixels, and removes the patterns that find_patterns.cl measured.
// A mosaic has MOSAIC set, and GREEN_FIRST if its top-left pixel is green.
//
// A lens spreads any real point over the pixels that touch it, and a line goes on to two neighbours. So a
// pixel is a defect if it passes its neighbours by more than the noise and all the detail around it.

#include "row_corrections.h"
#include "tile.h"

// Standard deviations, on top of the three or four that noise adds to the neighbours' range and detail.
#define NOISE_MARGIN 2.0f
// A second defect among the neighbours hides the first. Overlooking one neighbour takes this much more proof.
#define PAIR_CAUTION 3.0f
// What counts as detail: a part of any slope across the pixels that touch it, and a multiple of any peak
// there.
#define SLOPE_CAUTION 0.5f
#define PEAK_CAUTION 4.0f
// Glints lie in texture of high contrast, which therefore counts for more, unless the pixel is stuck at
// white.
#define GLINT_CAUTION 0.5f
#define MOST_GLINT_CAUTION 2.0f
#define STUCK 0.999f
// A dead pixel reads under this share of its neighbours, which detail so seldom does that less proof will do.
#define DEAD_SHARE 0.25f
#define DEAD_CAUTION 0.5f
// A focus pixel reads about half. Off any lattice, it has to stand out by this many times more than a dead
// one.
#define DIM_SHARE 0.8f
#define DIM_CAUTION 3.0f

// The two lowest and the two highest of some values, the outermost first.
typedef struct {
  floatN low[2];
  floatN high[2];
} Extremes;

INLINE Extremes extremes_of(floatN a, floatN b) {
  const Extremes pair = {{smaller(a, b), larger(a, b)}, {larger(a, b), smaller(a, b)}};
  return pair;
}

INLINE Extremes merged(Extremes a, Extremes b) {
  const Extremes both = {
      {smaller(a.low[0], b.low[0]), smaller(larger(a.low[0], b.low[0]), smaller(a.low[1], b.low[1]))},
      {larger(a.high[0], b.high[0]), larger(smaller(a.high[0], b.high[0]), larger(a.high[1], b.high[1]))}};
  return both;
}

INLINE floatN detail(floatN slope, floatN peak, floatN noise) {
  return SLOPE_CAUTION * slope + PEAK_CAUTION * larger(peak - noise, 0.0f);
}

INLINE floatN corrected(Cursor here, int r, int i, uintN on_lattice, const DefectsParams* params) {
#define AT(dx, dy) tile_at(here, 0, i + (dx), r + (dy))
#define PAIR(dx, dy) extremes_of(AT(dx, dy), AT(-(dx), -(dy)))
#define CROSS(d) merged(PAIR(d, 0), PAIR(0, d))
#define CORNERS(dx, dy) merged(PAIR(dx, dy), PAIR(dx, -(dy)))
  const floatN centre = AT(0, 0);
  const int diagonal = MOSAIC && (r + i) % 2 == GREEN_FIRST ? 2 : 1;
  const Extremes ring = merged(CROSS(MOSAIC ? 2 : 1), CORNERS(diagonal, diagonal));
  const floatN spread = ring.high[1] - ring.low[1], usual = 0.5f * (ring.high[1] + ring.low[1]);
  const floatN noise = NOISE_MARGIN * fast_sqrt(params->shot * larger(usual, 0.0f) + params->read);

  // Hardly any pixel passes even these margins, which leave out the detail.
  const floatN beyond = larger(centre - ring.high[1] - params->caution * spread,
                               ring.low[1] - centre - params->caution * DEAD_CAUTION * spread);
  if (!any_lane(beyond > params->caution * noise || on_lattice != 0u))
    return centre;
  // In texture, the half that a focus pixel did see says more than its neighbours.
  const floatN doubled = clamped(2.0f * centre, ring.low[1], ring.high[1]);
  const floatN kept = on_lattice != 0u && centre < ring.high[1] * DIM_SHARE ? doubled : centre;

  // How far the pixels that touch it rise above, and fall below, others of their colour.
  const Extremes corners = CORNERS(1, 1);
  floatN rise = SLOPE_CAUTION * (corners.high[0] - corners.low[0]), fall = rise;
  UNROLLED (axis, MOSAIC ? 2 : 1) {
    const Extremes touching = MOSAIC ? PAIR(1 - axis, axis) : CROSS(1);
    const Extremes others = MOSAIC ? CORNERS(1 + axis, 2 - axis) : CROSS(2);
    rise = larger(rise, detail(touching.high[0] - others.low[0], touching.high[0] - others.high[0], noise));
    fall = larger(fall, detail(others.high[0] - touching.low[0], others.low[0] - touching.low[0], noise));
  }
#undef AT
#undef PAIR
#undef CROSS
#undef CORNERS

  const floatN texture = centre < STUCK ? larger(spread + rise - 2.0f * noise, 0.0f) : (floatN)0.0f;
  const floatN contrast = texture * reciprocal(larger(usual, 0.0f) + noise);
  const floatN bright =
      params->caution * (spread + rise + texture * smaller(GLINT_CAUTION * contrast, MOST_GLINT_CAUTION));
  const floatN dark_caution =
      centre < DEAD_SHARE * usual ? (floatN)params->caution : (floatN)(DIM_CAUTION * params->caution);
  const floatN dark = dark_caution * (DEAD_CAUTION * spread + fall);
  const floatN hot = centre - smaller(ring.high[0] + bright, ring.high[1] + PAIR_CAUTION * bright);
  const floatN dead = larger(ring.low[0] - dark, ring.low[1] - PAIR_CAUTION * dark) - centre;
  const floatN excess = centre < DIM_SHARE * usual ? larger(hot, dead) : hot;
  return excess > params->caution * noise ? usual : kept;
}

#ifdef HAS_LISTED

// Laid out by repairTable() in isp/stages/defects.cpp.
#define REPAIR_FLOATS 10

#define ON_PIXEL(call) pixel = call;

INLINE floatN source_at(const Pass* pass, GLOBAL const float* place) {
  const int x = (int)place[0], y = (int)place[1];
  Pixel pixel = gather_pixel(pass->src, x, y);
  // Pixel functions index their arguments by phase, which on a GPU has to be a constant.
  UNROLLED (phase, 4) {
    const PixelCoord coord = {x, y, phase};
    if (phase == y % 2 * 2 + x % 2) {
      ON_LOAD(ON_PIXEL)
    }
  }
  return pixel.c[0];
}

// Each listed pixel in the tile becomes the mean of whichever of its two pairs of good pixels agrees better.
INLINE void repair_listed(const Pass* pass, LOCAL float* tile) {
  GLOBAL const float* table = (GLOBAL const float*)pass->listed.bytes;
  const TilePos origin = tile_pos(0, 0);
  const int rows = pass->src.at.height + 2 * HALO, end_row = origin.y + TILE_HEIGHT + 2 * HALO;
  const int first = (int)table[origin.y], end = (int)table[end_row < rows ? end_row : rows];
  STRIDED_FOR (job, end - first) {
    GLOBAL const float* repair = table + (rows + 1 + (first + job) * REPAIR_FLOATS);
    const int dx = (int)repair[0] - origin.x, dy = (int)repair[1] - origin.y;
    if (dx < -HALO || dx >= TILE_WIDTH + HALO)
      continue;
    floatN mean = 0.0f, least_gap = 1e9f;
    ROLLED for (int pair = 0; pair < 2; ++pair) {
      const floatN a = source_at(pass, repair + 2 + 4 * pair), b = source_at(pass, repair + 4 + 4 * pair);
      mean = magnitude(a - b) < least_gap ? 0.5f * (a + b) : mean;
      least_gap = magnitude(a - b);
    }
    set_tile_value(cursor_at(tile, origin), dx, dy, LANE(mean, 0));
  }
  group_barrier();
}

#endif

KERNEL void defects(PASS_ARGUMENTS, DefectsParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_TILE(tile);
  LOCAL_ARRAY RowCorrection corrections[TILE_HEIGHT];
  find_row_corrections(&pass, &params, corrections);
  load_tile(&pass, tile);
#ifdef HAS_LISTED
  repair_listed(&pass, tile);
#endif
  FOR_EACH_BLOCK (pos, pass.dst) {
    Block block;
    LOCAL const RowCorrection* rows = corrections + pos.row;
    const floatN imbalance = imbalance_at(rows, pos.x, pass.dst.at.width);
    const uintN focus[2] = {focus_bits(rows, pos.x), focus_bits(rows + 1, pos.x)};
    FOR_EACH_PIXEL (r, i) {
      const floatN value = corrected(cursor_at(tile, pos), r, i, focus[r] & 1u << i, &params);
      floatN change = -rows[r].offset;
      if (MOSAIC && (r + i) % 2 != GREEN_FIRST)
        change += (value * imbalance + rows->green_offset) * (imbalance + (r ? 1.0f : -1.0f));
      block.row[r].at[i] = zero_pixel();
      block.row[r].at[i].c[0] = value + change * unclipped_share(value);
    }
    store_block(&pass, pos.x, pos.y, block);
  }
}
