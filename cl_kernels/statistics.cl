// Measures a grid of 8x8 cells of the source, one to a lane, into `totals`. All sums are integers, so
// the order of the additions cannot change the result.
//
// A mosaic has MOSAIC set, and red's place in RED_X and RED_Y. Any other picture is measured on one channel.
// WHOLE_QUADS is set if cells can be read with gather_inner_quad(). Companded codes come with `curve`, which
// has an entry for each. `masked` is set for each cell that a privacy mask touches. MAY_BE_WIDENED is for
// words that a sensor of fewer bits may fill from the top.

#include "cell_noise.h"
#include "statistics_params.h"

// Noise is the dearest thing to measure, and more cells than this tell no more of it.
#define ENOUGH_FOR_NOISE 3072

INLINE intN bin_of(floatN place, int bins) {
  return clamped_index(to_intN(place * (float)bins), bins);
}

INLINE uintN in_units(floatN level, float unit) {
  return to_uintN(level * unit + 0.5f);
}

INLINE intN cell_start(const StatisticsParams* params, int axis, intN index) {
  const int room = params->size[axis] < 8 ? 0 : params->size[axis] - 8;
  return params->origin[axis] + ((2 * index + 1) * room / (2 * params->cells[axis]) & ~3);
}

INLINE void add_noise(intN counts, Detail detail, float black, GLOBAL StatisticsTotals* totals) {
  // Half an octave of variance to a class, downwards from 1.
  const intN rank =
      bin_of(fast_log2(larger(detail.structure, 1e-30f)) * (-2.0f / NOISE_CLASSES), NOISE_CLASSES);
  floatN root = fast_sqrt(larger(detail.level - black, 0.0f));
#ifdef HAS_CURVE
  root = fast_sqrt(root);  // Most of a wide-range picture lies in its lowest thousandth.
#endif
  const intN band = bin_of(root, NOISE_BANDS);
  const uintN level = in_units(detail.level, BIN_LEVEL_UNIT);
  const uintN energy =
      in_units(smaller(detail.energy * fast_exp2(0.5f * to_floatN(rank)), 16.0f), ENERGY_UNIT);
  // Padding or a caption has no structure, and says nothing about the sensor.
  counts = counts && detail.structure != 0.0f;
  FOR_EACH_LANE_WHERE (lane, counts) {
    GLOBAL NoiseBin* bin = &totals->noise[LANE(band, lane)][LANE(rank, lane)];
    atomic_add(&bin->cells, 1u);
    atomic_add(&bin->level, LANE(level, lane));
    atomic_add(&bin->energy, LANE(energy, lane));
  }
}

typedef struct {
  floatN lowest;
  floatN highest_floor;  // Of the lowest values of the 2x2's four places.
  floatN second;         // One hot pixel does not move it.
  floatN highest;
} Span;

INLINE Span span_of(floatN cell[8][8]) {
  floatN floors[4] = {cell[0][0], cell[0][1], cell[1][0], cell[1][1]}, second = 0.0f, highest = 0.0f;
  UNROLLED (i, 64) {
    const floatN value = cell[i / 8][i % 8];
    floors[i / 8 % 2 * 2 + i % 2] = smaller(floors[i / 8 % 2 * 2 + i % 2], value);
    second = larger(second, smaller(highest, value));
    highest = larger(highest, value);
  }
  const Span span = {smaller(smaller(floors[0], floors[1]), smaller(floors[2], floors[3])),
                     larger(larger(floors[0], floors[1]), larger(floors[2], floors[3])), second, highest};
  return span;
}

INLINE void add_dark(intN counts, floatN cell[8][8], LOCAL DarkBin* darkest) {
  if (!any_lane(counts))
    return;
  floatN rank = 0.0f, phases[4] = {0.0f, 0.0f, 0.0f, 0.0f}, weakest_line = 8.0f;
  UNROLLED (y, 8) {
    floatN row = 0.0f, column = 0.0f;
    UNROLLED (x, 8) {
      row += cell[y][x];
      column += cell[x][y];
      if (y & 2)
        phases[(x % 2 ^ RED_X) + 2 * (y % 2 ^ RED_Y)] += cell[y][x] * (1.0f / 8);
    }
    if (!(y & 2))
      rank += row * (1.0f / 32);
    weakest_line = smaller(weakest_line, smaller(row, column));
  }
  const floatN means[3] = {phases[0], 0.5f * (phases[1] + phases[2]), phases[3]};
  // A line far under the rest is a dead one, or where a torn frame ends.
  const intN torn = weakest_line * (1.0f / 8) <= 0.5f * smaller(smaller(means[0], means[1]), means[2]);
  counts = counts && !torn && rank < 1.0f / DARK_DIVISOR;
  const intN index = bin_of((float)DARK_DIVISOR * rank, DARK_BINS);
  const uintN scatter = in_units(magnitude(phases[1] - phases[2]), BIN_LEVEL_UNIT);
  FOR_EACH_LANE_WHERE (lane, counts) {
    LOCAL DarkBin* bin = &darkest[LANE(index, lane)];
    local_add(&bin->cells, 1u);
    UNROLLED (c, 3)
      local_add(&bin->sums[c], LANE(in_units(means[c], BIN_LEVEL_UNIT), lane));
    local_add(&bin->scatter, LANE(scatter, lane));
  }
}

// The lowest saturation that is believed: that of 10 bits in a format of 12.
#define LEAST_WHITE 0.23f

INLINE void add_bright(intN counts, floatN cell[8][8], Span span, const StatisticsParams* params,
                       GLOBAL StatisticsTotals* totals) {
  if (!any_lane(counts))
    return;
  floatN variation = 0.0f;
  UNROLLED (i, 64)
    variation += magnitude(cell[i / 8][i % 8] - cell[i / 8 % 2][i % 2]);
  const intN equal = span.highest_floor >= span.second;
  const floatN range = span.second - span.lowest;
  // A colour that is under the ceiling would have noise, unless this is a test pattern.
  const intN piled = (variation > 0.0f || span.lowest == span.highest) &&
                     (equal || range * range < params->even[0] * span.second + params->even[1]);
  const intN index = bin_of(span.second, BRIGHT_BINS);
  const uintN level = in_units(equal ? span.second : span.lowest, BIN_LEVEL_UNIT);
  FOR_EACH_LANE_WHERE (lane, counts) {
    GLOBAL BrightBin* bin = &totals->brightest[LANE(index, lane)];
    atomic_add(&bin->cells, 1u);
    if (LANE(piled, lane)) {
      GLOBAL Pile* pile = LANE(equal, lane) ? &bin->equal : &bin->even;
      atomic_add(&pile->cells, 1u);
      atomic_add(&pile->level, LANE(level, lane));
    }
  }
}

// Embedded data and dummy columns lie along the edges.
INLINE intN is_inner(intN index, int cells) {
  const int margin = cells >= 8;
  return index >= margin && index < cells - margin;
}

INLINE void load_cell(Plane plane, intN left, int top, floatN cell[8][8]) {
  const int channel = plane.layout.channels / 2;
  UNROLLED_ON_GPU (y, 8) {
#if WHOLE_QUADS
    UNROLLED (side, 2) {
      const Quad quad = gather_inner_quad(plane, left + 4 * side, top + y);
      UNROLLED (i, 4)
        cell[y][4 * side + i] = quad.at[i].c[channel];
    }
#else
    const intN row = fold(top + y, plane.at.height, BORDER_REFLECT101);
    UNROLLED_ON_GPU (x, 8)
      cell[y][x] = gather_pixel(plane, fold(left + x, plane.at.width, BORDER_REFLECT101), row).c[channel];
#endif
  }
}

#ifdef HAS_CURVE
INLINE void decompand_cell(GLOBAL const float* curve, const StatisticsParams* params, floatN cell[8][8]) {
  UNROLLED_ON_GPU (i, 64) {
    const intN code = to_intN(cell[i / 8][i % 8] * params->largest_code + 0.5f);
    const floatN light = gather_float(curve, clamped_index(code, (int)params->largest_code + 1));
    cell[i / 8][i % 8] = larger(light * params->decoding[0] + params->decoding[1], 0.0f);
  }
}
#endif

// Returns the brightest sample.
INLINE floatN add_to_histogram(intN counts, floatN cell[8][8], float black, LOCAL uint* histogram) {
  floatN peak = 0.0f;
  UNROLLED_ON_GPU (k, 16) {
    const int y = k / 4 * 2, x = k % 4 * 2;
    const floatN brightest =
        larger(larger(cell[y][x], cell[y][x + 1]), larger(cell[y + 1][x], cell[y + 1][x + 1]));
    const intN bin = bin_of(fast_sqrt(larger(brightest - black, 0.0f)), HISTOGRAM_BINS);
    FOR_EACH_LANE (lane) {
      if (LANE(counts, lane))
        local_add(&histogram[LANE(bin, lane)], 1u);
    }
    peak = larger(peak, brightest);
  }
  return peak;
}

INLINE void measure_cells(const Pass* pass, int first_column, int row, const StatisticsParams* params,
                          LOCAL uint* histogram, LOCAL DarkBin* darkest, GLOBAL StatisticsTotals* totals) {
  const intN column = clamped_index(first_column + LANE_INDEX, params->cells[0]);
  intN counts = first_column + LANE_INDEX < params->cells[0];
#ifdef HAS_MASKED
  counts = counts &&
           gather_float((GLOBAL const float*)pass->masked.bytes, row * params->cells[0] + column) == 0.0f;
#endif
  floatN cell[8][8];
  load_cell(pass->src, cell_start(params, 0, column), LANE(cell_start(params, 1, row), 0), cell);
  if (!any_lane(counts))
    return;
  const Span span = span_of(cell);
  const intN inner = counts && is_inner(column, params->cells[0]) && is_inner(row, params->cells[1]);
  // In the other order, AMD's compiler keeps two copies of the cell.
  add_bright(inner && span.second >= LEAST_WHITE, cell, span, params, totals);
  // What is blank says nothing about black.
  add_dark(inner && span.lowest < smaller(span.highest, 1.0f / DARK_DIVISOR), cell, darkest);
#ifdef HAS_CURVE
  decompand_cell((GLOBAL const float*)pass->curve.bytes, params, cell);
#endif
  const intN clipped = add_to_histogram(counts, cell, params->black, histogram) >= params->clip;

  floatN means[3] = {0.0f, 0.0f, 0.0f};
  UNROLLED (i, 64) {
    const int colour = (i % 2 ^ RED_X) + (i / 8 % 2 ^ RED_Y);
    means[colour] += cell[i / 8][i % 8] * (colour == 1 ? 1.0f / 32 : 1.0f / 16);
  }
  const intN index =
      row * ZONE_ROWS / params->cells[1] * ZONE_COLUMNS + quotient(column * ZONE_COLUMNS, params->cells[0]);
  FOR_EACH_LANE_WHERE (lane, counts) {
    GLOBAL Zone* zone = &totals->zones[LANE(index, lane)];
    atomic_add(LANE(clipped, lane) ? &zone->clipped_cells : &zone->cells, 1u);
    if (LANE(clipped, lane))
      continue;
    UNROLLED (c, 3)
      atomic_add(&zone->sums[c], LANE(in_units(means[c], LEVEL_UNIT), lane));
  }
  if (row % max(params->cells[0] * params->cells[1] / ENOUGH_FOR_NOISE, 1) != 0)
    return;
#ifdef MAY_BE_WIDENED
  FOR_EACH_LANE_WHERE (lane, inner && span.highest < 1.0f / DARK_DIVISOR)
    atomic_or(&totals->range_bits, LANE(in_units(span.highest - span.lowest, params->largest_code), lane));
#endif
  const floatN level = 0.25f * (means[0] + means[2]) + 0.5f * means[1];
  add_noise(counts && !clipped, MOSAIC ? mosaic_detail(cell, params->black) : plane_detail(cell, level),
            params->black, totals);
}

INLINE void clear_dark(LOCAL DarkBin* bin) {
  bin->cells = bin->scatter = 0;
  UNROLLED (c, 3)
    bin->sums[c] = 0;
}

INLINE void flush_dark(LOCAL const DarkBin* bin, GLOBAL DarkBin* total) {
  if (bin->cells == 0)
    return;
  atomic_add(&total->cells, bin->cells);
  UNROLLED (c, 3)
    atomic_add(&total->sums[c], bin->sums[c]);
  atomic_add(&total->scatter, bin->scatter);
}

KERNEL void statistics(PASS_ARGUMENTS, StatisticsParams params) {
  const Pass pass = OPEN_PASS;
  GLOBAL StatisticsTotals* sums = (GLOBAL StatisticsTotals*)pass.totals.bytes;
  // In the dark all cells want the same few of these bins, so a work-group adds up its own first.
  LOCAL_ARRAY uint histogram[HISTOGRAM_BINS];
  LOCAL_ARRAY DarkBin darkest[DARK_BINS];
  STRIDED_FOR (bin, DARK_BINS)
    clear_dark(&darkest[bin]);
  STRIDED_FOR (bin, HISTOGRAM_BINS)
    histogram[bin] = 0;
  group_barrier();
  // Only through tile_pos() does AMD's compiler inline the group's index.
  const TilePos origin = tile_pos(0, 0);
  STRIDED_FOR (job, TILE_WIDTH * TILE_HEIGHT / LANES) {
    const int column = origin.x + job * LANES % TILE_WIDTH;
    const int row = origin.y + job * LANES / TILE_WIDTH;
    if (column < params.cells[0] && row < params.cells[1])
      measure_cells(&pass, column, row, &params, histogram, darkest, sums);
  }
  group_barrier();
  STRIDED_FOR (bin, HISTOGRAM_BINS) {
    if (histogram[bin])
      atomic_add(&sums->histogram[bin], histogram[bin]);
  }
  STRIDED_FOR (bin, DARK_BINS)
    flush_dark(&darkest[bin], &sums->darkest[bin]);
}
