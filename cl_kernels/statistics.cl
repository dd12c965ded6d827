// Measures a grid of 8x8 cells of the source, one to a work-item, into `totals`. All sums are integers, so
// the order of the additions cannot change the result.
//
// A mosaic has MOSAIC set, and red's place in RED_X and RED_Y. Any other picture is measured on one channel.
// CELLS_FIT is set unless the picture is smaller than a cell. Companded codes come with `curve`, which has an
// entry for each. `masked` is set for each cell that a privacy mask touches.

#include "cell_noise.h"
#include "statistics_params.h"

// Noise is the dearest thing to measure, and more cells than this tell no more of it.
#define ENOUGH_FOR_NOISE 3072

INLINE int bin_of(float place, int bins) {
  return clamped_index((int)(place * bins), bins);
}

INLINE uint in_bin_units(float level) {
  return (uint)(level * BIN_LEVEL_UNIT + 0.5f);
}

INLINE int cell_start(const StatisticsParams* params, int axis, int index) {
  const int room = params->size[axis] < 8 ? 0 : params->size[axis] - 8;
  return params->origin[axis] + ((2 * index + 1) * room / (2 * params->cells[axis]) & ~3);
}

INLINE void add_noise(Detail detail, float black, GLOBAL StatisticsTotals* totals) {
  if (detail.structure == 0.0f)
    return;  // Padding or a caption, which says nothing about the sensor.
  // Half an octave of variance to a class, downwards from 1.
  const int rank = clamped_index((int)(-2.0f * fast_log2(detail.structure)), NOISE_CLASSES);
  float band = fast_sqrt(larger(detail.level - black, 0.0f));
#ifdef HAS_CURVE
  band = fast_sqrt(band);  // Most of a wide-range picture lies in its lowest thousandth.
#endif
  GLOBAL NoiseBin* bin = &totals->noise[bin_of(band, NOISE_BANDS)][rank];
  atomic_add(&bin->cells, 1u);
  atomic_add(&bin->level, in_bin_units(detail.level));
  atomic_add(&bin->energy,
             (uint)(smaller(detail.energy * fast_exp2(0.5f * rank), 16.0f) * ENERGY_UNIT + 0.5f));
}

typedef struct {
  float lowest;
  float second;  // One hot pixel does not move it.
  float highest;
} Span;

INLINE Span span_of(float cell[8][8]) {
  Span span = {cell[0][0], 0.0f, 0.0f};
  UNROLLED (i, 64) {
    const float value = cell[i / 8][i % 8];
    span.lowest = smaller(span.lowest, value);
    span.second = larger(span.second, smaller(span.highest, value));
    span.highest = larger(span.highest, value);
  }
  return span;
}

INLINE void add_dark(float cell[8][8], GLOBAL StatisticsTotals* totals) {
  float rank = 0.0f, phases[4] = {0.0f, 0.0f, 0.0f, 0.0f}, weakest_line = 8.0f;
  UNROLLED (y, 8) {
    float row = 0.0f, column = 0.0f;
    UNROLLED (x, 8) {
      row += cell[y][x];
      column += cell[x][y];
      if (y & 2)
        phases[(x % 2 ^ RED_X) + 2 * (y % 2 ^ RED_Y)] += cell[y][x] * (1.0f / 8);
    }
    rank += y & 2 ? 0.0f : row * (1.0f / 32);
    weakest_line = smaller(weakest_line, smaller(row, column));
  }
  const float means[3] = {phases[0], 0.5f * (phases[1] + phases[2]), phases[3]};
  // A line far under the rest is a dead one, or where a torn frame ends.
  const bool torn = weakest_line * (1.0f / 8) <= 0.5f * smaller(smaller(means[0], means[1]), means[2]);
  if (torn || rank >= 1.0f / DARK_DIVISOR)
    return;
  GLOBAL DarkBin* bin = &totals->darkest[bin_of(DARK_DIVISOR * rank, DARK_BINS)];
  atomic_add(&bin->cells, 1u);
  UNROLLED (c, 3)
    atomic_add(&bin->sums[c], in_bin_units(means[c]));
  atomic_add(&bin->scatter, in_bin_units(magnitude(phases[1] - phases[2])));
}

// The lowest saturation that is believed: that of 10 bits in a format of 12.
#define LEAST_WHITE 0.23f

INLINE void add_bright(float cell[8][8], Span span, const StatisticsParams* params,
                       GLOBAL StatisticsTotals* totals) {
  if (span.second < LEAST_WHITE)
    return;
  float floors[4] = {1.0f, 1.0f, 1.0f, 1.0f};
  int repeated = 0;
  UNROLLED (y, 8) {
    UNROLLED (x, 8) {
      floors[y % 2 * 2 + x % 2] = smaller(floors[y % 2 * 2 + x % 2], cell[y][x]);
      repeated += cell[y][x] == cell[y % 2][x % 2];
    }
  }
  const bool equal = larger(larger(floors[0], floors[1]), larger(floors[2], floors[3])) >= span.second;
  GLOBAL BrightBin* bin = &totals->brightest[bin_of(span.second, BRIGHT_BINS)];
  atomic_add(&bin->cells, 1u);
  // A colour that is under the ceiling would have noise, so this is a test pattern.
  if (repeated == 64 && span.lowest < span.highest)
    return;
  const float range = span.second - span.lowest;
  if (equal || range * range < params->even[0] * span.second + params->even[1]) {
    GLOBAL Pile* pile = equal ? &bin->equal : &bin->even;
    atomic_add(&pile->cells, 1u);
    atomic_add(&pile->level, in_bin_units(equal ? span.second : span.lowest));
  }
}

// Embedded data and dummy columns lie along the edges.
INLINE bool is_inner(int index, int cells) {
  return cells < 8 || (index > 0 && index < cells - 1);
}

INLINE void measure_cell(const Pass* pass, int column, int row, const StatisticsParams* params,
                         LOCAL uint* histogram, GLOBAL StatisticsTotals* totals) {
#ifdef HAS_MASKED
  if (((GLOBAL const float*)pass->masked.bytes)[row * params->cells[0] + column] != 0.0f)
    return;
#endif
  const int left = cell_start(params, 0, column);
  const int top = cell_start(params, 1, row);
  float cell[8][8], means[3] = {0.0f, 0.0f, 0.0f}, peak = 0.0f;
  UNROLLED (y, 8) {
    UNROLLED (side, 2) {
      const Quad quad = CELLS_FIT && pass->src.layout.packing != PACKING_IPU3
                            ? load_inner_quad(pass->src, left + 4 * side, top + y)
                            : load_bordered_quad(pass->src, left + 4 * side, top + y, BORDER_REFLECT101);
      UNROLLED (i, 4)
        cell[y][4 * side + i] = quad.at[i].c[pass->src.layout.channels / 2];
    }
  }
  if (is_inner(column, params->cells[0]) && is_inner(row, params->cells[1])) {
    const Span span = span_of(cell);
    // What is blank says nothing about black.
    if (span.lowest < smaller(span.highest, 1.0f / DARK_DIVISOR))
      add_dark(cell, totals);
    add_bright(cell, span, params, totals);
  }
#ifdef HAS_CURVE
  UNROLLED (i, 64) {
    const int code =
        clamped_index((int)(cell[i / 8][i % 8] * params->largest_code + 0.5f), (int)params->largest_code + 1);
    const float light = ((GLOBAL const float*)pass->curve.bytes)[code];
    cell[i / 8][i % 8] = larger(light * params->decoding[0] + params->decoding[1], 0.0f);
  }
#endif
  UNROLLED (y, 4) {
    UNROLLED (x, 4) {
      float brightest = 0.0f;
      UNROLLED (k, 4) {
        const float value = cell[2 * y + k / 2][2 * x + k % 2];
        const int colour = (k % 2 ^ RED_X) + (k / 2 ^ RED_Y);
        means[colour] += value * (colour == 1 ? 1.0f / 32 : 1.0f / 16);
        brightest = larger(brightest, value);
      }
      peak = larger(peak, brightest);
      local_add(&histogram[bin_of(fast_sqrt(larger(brightest - params->black, 0.0f)), HISTOGRAM_BINS)], 1u);
    }
  }

  GLOBAL Zone* zone = &totals->zones[row * ZONE_ROWS / params->cells[1] * ZONE_COLUMNS +
                                     column * ZONE_COLUMNS / params->cells[0]];
  if (peak >= params->clip) {
    atomic_add(&zone->clipped_cells, 1u);
    return;
  }
  atomic_add(&zone->cells, 1u);
  UNROLLED (c, 3)
    atomic_add(&zone->sums[c], (uint)(means[c] * LEVEL_UNIT + 0.5f));
  if (row % max(params->cells[0] * params->cells[1] / ENOUGH_FOR_NOISE, 1) != 0)
    return;
  const float level = 0.25f * (means[0] + means[2]) + 0.5f * means[1];
  add_noise(MOSAIC ? mosaic_detail(cell, params->black) : plane_detail(cell, level), params->black, totals);
}

KERNEL void statistics(PASS_ARGUMENTS, StatisticsParams params) {
  const Pass pass = OPEN_PASS;
  GLOBAL StatisticsTotals* sums = (GLOBAL StatisticsTotals*)pass.totals.bytes;
  LOCAL_ARRAY uint histogram[HISTOGRAM_BINS];
  STRIDED_FOR (bin, HISTOGRAM_BINS)
    histogram[bin] = 0;
  group_barrier();
  STRIDED_FOR (job, TILE_WIDTH * TILE_HEIGHT) {
    const int column = group_column() * TILE_WIDTH + job % TILE_WIDTH;
    const int row = group_row() * TILE_HEIGHT + job / TILE_WIDTH;
    if (column < params.cells[0] && row < params.cells[1])
      measure_cell(&pass, column, row, &params, histogram, sums);
  }
  group_barrier();
  STRIDED_FOR (bin, HISTOGRAM_BINS) {
    if (histogram[bin])
      atomic_add(&sums->histogram[bin], histogram[bin]);
  }
}
