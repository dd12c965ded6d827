// Measures row noise, green imbalance and the lattice of phase-detection (PDAF) pixels, for `defects`. A
// work-group samples one pair of rows. It adds floats in a fixed order, and shares only integer sums.
//
// A mosaic has MOSAIC set, and GREEN_FIRST if its top-left pixel is green.

#include "patterns.h"

#define SAMPLES (PATTERN_RUNS * RUN_QUADS)
// Each sample gives weighted means, as a weight and a weighted value: the steps into and out of both rows,
// and in pairs the sums for the green imbalance.
#define STEP_INTO 0
#define STEP_OUT 2
#define GREENS 4
#define TERMS (GREENS + (GREEN_SUMS + 1) / 2)

// Two rows that are further apart than this many standard deviations of a sample show the scene.
#define MOST_STEP 6.0f
// The same for the two greens, as half of their difference over their mean.
#define MOST_IMBALANCE 0.15f
// Texture goes on along a row, so it averages out more slowly than noise.
#define TEXTURE_CAUTION 4.0f
#define NEAR_WHITE 0.97f

// A focus pixel reads under this share of its neighbours, and in texture is seen to this often.
#define FOCUS_SHARE 0.75f
#define FOCUS_SEEN 0.75f
// The log-likelihood ratio that a place in the lattice needs, in bits. Once found, it stays while it is
// likelier than not.
#define FOCUS_PROOF 18.0f

typedef struct {
  float weight;
  float sum;
} Weighted;

typedef struct {
  float value;
  float noise_variance;
  float scene_variance;
} Step;

typedef struct {
  int count;
  int spare_quads;
} Runs;

typedef struct {
  float samples[TERMS][2][SAMPLES];
  Weighted runs[TERMS][PATTERN_RUNS];
  int starts[PATTERN_RUNS];  // Each run's first quad.
  Step steps[4];
  RowMeasurement earlier[2];
  // For each row: a byte for each pixel of a sample, which is 1 if it looks like a focus pixel.
  uint dim[2][SAMPLES];
  int dim_count[2];
  // For each row and period.
  int proof[2][RUN_QUADS + 1];
  uint masks[2][RUN_QUADS + 1][2];
} Work;

#define squared(x) ((x) * (x))

INLINE floatN variance_at(const DefectsParams* params, floatN level) {
  return params->shot * larger(level, 0.0f) + params->read;
}

INLINE int first_quad(Runs runs, int run) {
  return run * RUN_QUADS + (2 * run + 1) * runs.spare_quads / (2 * runs.count);
}

INLINE intN is_blank(const floatN* quad, const DefectsParams* params) {
  return larger(larger(quad[0], quad[1]), larger(quad[2], quad[3])) < params->blank;
}

// Row noise moves all four pixels alike. Whatever else varies is texture, and lowers the weight.
INLINE void step_between(const floatN* a, const floatN* b, bool exists, const DefectsParams* params,
                         floatN pair[2]) {
  floatN step = 0.0f, level = 0.0f, peak = 0.0f, colour = 0.0f, texture = 0.0f;
  UNROLLED (i, 4) {
    step += 0.25f * (b[i] - a[i]);
    level += 0.125f * (a[i] + b[i]);
    peak = larger(peak, larger(a[i], b[i]));
    colour += i % 2 ? a[i] - b[i] : b[i] - a[i];
  }
  UNROLLED (i, 2)
    texture += squared(a[i] - a[i + 2]) + squared(b[i] - b[i + 2]);
  const floatN noise = variance_at(params, level);
  const floatN excess = larger(0.125f * (texture + squared(colour)) - 2.5f * noise, 0.0f);
  const intN usable = peak < NEAR_WHITE && squared(step) < squared(MOST_STEP) * noise &&
                      !is_blank(a, params) && !is_blank(b, params);
  pair[0] =
      usable ? (exists ? 1.0f : 0.0f) * reciprocal(0.5f * noise + TEXTURE_CAUTION * excess) : (floatN)0.0f;
  pair[1] = pair[0] * step;
}

// Half of what the first row's green has over the second's, against their mean. One green of each row
// is compared with the four that touch it, so slopes and curves cancel.
INLINE void compare_greens(floatN rows[6][4], const DefectsParams* params, floatN* sums) {
  floatN half_gap = 0.0f, level = 0.0f, texture = 0.0f, peak = 0.0f;
  UNROLLED (r, 2) {
    const int x = 1 + (r ^ GREEN_FIRST), y = 2 + r;
    const floatN around =
        0.25f * (rows[y - 1][x - 1] + rows[y - 1][x + 1] + rows[y + 1][x - 1] + rows[y + 1][x + 1]);
    UNROLLED (k, 4)
      texture += squared(rows[y - 1 + k / 2 * 2][x - 1 + k % 2 * 2] - around) * (1.0f / 6);
    half_gap += (r ? -0.25f : 0.25f) * (rows[y][x] - around);
    level += 0.25f * (rows[y][x] + around);
    peak = larger(peak, larger(rows[y][x], around));
  }
  const floatN noise = variance_at(params, level);
  const floatN variance = 0.25f * noise + larger(texture - 2.0f * noise, 0.0f);
  const intN usable = level > 0.0f && peak < NEAR_WHITE &&
                      magnitude(half_gap) < MOST_IMBALANCE * level + 3.0f * fast_sqrt(noise);
  const floatN precision =
      usable ? squared(GREEN_DEVIATION) / (variance + squared(GREEN_DEVIATION * level)) : (floatN)0.0f;
  const float one = green_offset_unit(params);
  sums[LEVEL_LEVEL] = precision * level * level;
  sums[LEVEL_GAP] = precision * level * half_gap;
  sums[LEVEL_ONE] = precision * level * one;
  sums[ONE_ONE] = precision * one * one;
  sums[ONE_GAP] = precision * one * half_gap;
}

// A line is no darker than its neighbours along it, so it sets no byte.
INLINE uintN dim_pixels(const floatN* above, const floatN* row, const floatN* below,
                        const DefectsParams* params) {
  uintN bytes = 0;
  UNROLLED (i, 4) {
    const floatN around = smaller(row[i ^ 2], 0.5f * (above[i] + below[i]));
    const intN lit = around > 0.0f && squared(around) > 4.0f * params->read;
    bytes |= lit && row[i] < FOCUS_SHARE * around ? (uintN)(1u << 8 * i) : (uintN)0u;
  }
  return bytes;
}

typedef struct {
  floatN at[6][4];
} Rows;

INLINE Rows load_rows(const Pass* pass, int x, int top, bool inside) {
  Rows rows;
  UNROLLED (k, 3) {
    const int y = top + 2 * k;
    const Block block = inside ? after_load(pass, load_inner_block(pass->src, x, y), x, y)
                               : load_block(pass, x, y, BORDER_REFLECT101);
    FOR_EACH_PIXEL (r, i)
      rows.at[2 * k + r][i] = block.row[r].at[i].c[0];
  }
  return rows;
}

INLINE void take_sample(const Pass* pass, int x, int y, const DefectsParams* params, LOCAL Work* work,
                        int index) {
  // With one test for all, a GPU waits for memory once.
  const bool inside = LANES == 1 && block_inside(pass->src, x, y - 2) && block_inside(pass->src, x, y + 2);
  Rows loaded = inside ? load_rows(pass, x, y - 2, true) : load_rows(pass, x, y - 2, false);
  floatN(*rows)[4] = loaded.at;
  floatN terms[2 * TERMS] = {0.0f};
  UNROLLED (r, 2) {
    step_between(rows[r], rows[r + 2], y >= 2, params, terms + 2 * (STEP_INTO + r));
    step_between(rows[r + 2], rows[r + 4], y + r + 2 < pass->src.at.height, params,
                 terms + 2 * (STEP_OUT + r));
    *(LOCAL loose_uintN*)&work->dim[r][index] = dim_pixels(rows[r], rows[r + 2], rows[r + 4], params);
  }
  if (MOSAIC)
    compare_greens(rows, params, terms + 2 * GREENS);
  UNROLLED (k, 2 * TERMS)
    *(LOCAL loose_floatN*)&work->samples[k / 2][k % 2][index] = terms[k];
}

// Row noise is the same in every run. Runs that disagree by more than their noise show the scene.
INLINE Step step_of_row(LOCAL const Weighted* runs, int count) {
  float weight = 0.0f, sum = 0.0f, scatter = 0.0f;
  UP_TO (run, count, PATTERN_RUNS) {
    weight += runs[run].weight;
    sum += runs[run].sum;
  }
  const float variance = OF_ONE(reciprocal, weight + 1.0f / UNKNOWN_VARIANCE), mean = sum * variance;
  UP_TO (run, count, PATTERN_RUNS)
    scatter += squared(runs[run].sum - mean * runs[run].weight) / fmax(runs[run].weight, 1.0f);
  const Step step = {mean, variance, variance * fmax(scatter / fmax(count - 1.0f, 1.0f) - 2.0f, 0.0f)};
  return step;
}

// Twice the negative log-likelihood of an error, against that with no row noise. Outliers are the scene's.
INLINE int cost_of(float error, float variance, float of_rows) {
  const float outlier = 12.0f, total = variance + of_rows;
  return (int)(COST_UNIT *
               (0.6931472f * OF_ONE(fast_log2, total / variance) + fmin(squared(error) / total, outlier) -
                fmin(squared(error) / variance, outlier)));
}

INLINE void add_row_costs(LOCAL const Work* work, const DefectsParams* params, GLOBAL PatternTotals* totals) {
  STRIDED_FOR (job, 2 * (ROW_VARIANCES - 1)) {
    const int in_time = job % 2, index = job / 2;
    const float variance = row_variance(params, index), spread = 1.0f + params->usual_spread;
    int cost = 0;
    UNROLLED (r, 2) {
      const Step into = work->steps[STEP_INTO + r], out = work->steps[STEP_OUT + r];
      const float own = out.noise_variance + out.scene_variance;
      // The two steps share a row, and so half of their noise.
      const float both =
          1.5f * (into.noise_variance + out.noise_variance) + into.scene_variance + out.scene_variance;
      cost += in_time
                  ? cost_of(out.value - work->earlier[r].usual_step, spread * own, spread * 2.0f * variance)
                  : cost_of(out.value - into.value, both, 6.0f * variance);
    }
    atomic_add(&totals->row_costs[in_time][index], cost);
  }
}

INLINE void add_greens(LOCAL const Work* work, Runs runs, const Plane plane, int y,
                       GLOBAL PatternTotals* totals) {
  STRIDED_FOR (job, MOSAIC ? GREEN_ROWS * GREEN_COLUMNS * GREEN_SUMS : 0) {
    const int k = job % GREEN_SUMS, column = job / GREEN_SUMS % GREEN_COLUMNS,
              row = job / (GREEN_SUMS * GREEN_COLUMNS);
    const float down = node_share((y + 1.0f) / plane.at.height, row, GREEN_ROWS);
    if (down == 0.0f)
      continue;
    float sum = 0.0f;
    UP_TO (run, runs.count, PATTERN_RUNS) {
      const float place = (4.0f * work->starts[run] + 2 * RUN_QUADS) / plane.at.width;
      const Weighted pair = work->runs[GREENS + k / 2][run];
      sum += node_share(place, column, GREEN_COLUMNS) * (k % 2 ? pair.sum : pair.weight);
    }
    atomic_add(&totals->greens[row][column][k], (int)floor(GREEN_UNIT * down * sum + 0.5f));
  }
}

// A lattice does not change, so once a clip is under way the rows take turns at the search.
INLINE bool seeks_lattice(const DefectsParams* params) {
  return params->lattice_turn < 0 || group_column() % LATTICE_TURNS == params->lattice_turn;
}

// A shorter period is found as one of its multiples, and would take the longest to try.
#define LEAST_PERIOD 3
// A short period and a long one have this many quads between them.
#define PAIRED_QUADS (LEAST_PERIOD + RUN_QUADS)

// Tries each quad of each period. Focus pixels are dim time after time, where texture is so by chance.
INLINE void try_lattices(LOCAL Work* work, Runs runs) {
  STRIDED_FOR (job, (RUN_QUADS - LEAST_PERIOD + 1) * PAIRED_QUADS) {
    const int r = job % 2, shorter = LEAST_PERIOD + job / 2 / PAIRED_QUADS, place = job / 2 % PAIRED_QUADS;
    const int period = place < shorter ? shorter : PAIRED_QUADS - shorter;
    const int quad = place < shorter ? place : place - shorter;
    if (work->dim_count[r] < 4)
      continue;
    int firsts[PATTERN_RUNS], tries = 0;
    UNROLLED (run, PATTERN_RUNS) {
      const int start = work->starts[run], first = quad - start + LANE(quotient(start, period), 0) * period;
      firsts[run] = run >= runs.count ? RUN_QUADS : first < 0 ? first + period : first;
    }
    uint hits = 0, mask = 0;
    ROLLED for (int step = 0; step < RUN_QUADS; step += period) {
      UNROLLED (run, PATTERN_RUNS) {
        const int k = firsts[run] + step;
        hits += k < RUN_QUADS ? work->dim[r][run * RUN_QUADS + k] : 0u;
        tries += k < RUN_QUADS;
      }
    }
    const float chance = fmin(fmax(work->dim_count[r] / (4.0f * RUN_QUADS * runs.count), 0.02f), 0.5f);
    const float for_hit = OF_ONE(fast_log2, FOCUS_SEEN / chance),
                for_miss = OF_ONE(fast_log2, (1.0f - FOCUS_SEEN) / (1.0f - chance));
    LOCAL const RowMeasurement* earlier = &work->earlier[r];
    const uint known = earlier->focus_period == period ? earlier->focus_mask[quad / 8] >> quad % 8 * 4 : 0u;
    float proof = 0.0f;
    UNROLLED (i, 4) {
      const float count = hits >> 8 * i & 255u;
      const float excess =
          count * for_hit + (tries - count) * for_miss - (known >> i & 1u ? 0.0f : FOCUS_PROOF);
      proof += fmax(excess, 0.0f);
      mask |= excess > 0.0f ? 1u << i : 0u;
    }
    if (mask) {
      local_add(&work->proof[r][period], 1 + (int)proof);
      local_add(&work->masks[r][period][quad / 8], mask << quad % 8 * 4);
    }
  }
}

INLINE void write_row(LOCAL const Work* work, int r, const DefectsParams* params,
                      GLOBAL RowMeasurement* row) {
  int period = 0, most = 0;
  UNROLLED (other, RUN_QUADS + 1) {
    period = work->proof[r][other] > most ? other : period;
    most = max(most, work->proof[r][other]);
  }
  LOCAL const Step* step = &work->steps[STEP_OUT + r];
  LOCAL const RowMeasurement* earlier = &work->earlier[r];
  row->step = step->value;
  row->noise_variance = step->noise_variance;
  row->scene_variance = step->scene_variance;
  row->usual_step = step->value + params->kept_step * (earlier->usual_step - step->value);
  row->earlier_step = earlier->usual_step;
  row->focus_period = seeks_lattice(params) ? period : earlier->focus_period;
  UNROLLED (k, 2)
    row->focus_mask[k] = seeks_lattice(params) ? work->masks[r][period][k] : earlier->focus_mask[k];
}

KERNEL void find_patterns(PASS_ARGUMENTS, DefectsParams params) {
  const Pass pass = OPEN_PASS;
  LOCAL_ARRAY Work work;
  const int y = 2 * group_column(), quads = pass.src.at.width / 4;
  const int count = min(max(quads / RUN_QUADS, 1), (int)PATTERN_RUNS);
  const Runs runs = {count, max(quads - count * RUN_QUADS, 0)};

  STRIDED_FOR (job, 2 * (RUN_QUADS + 1)) {
    const int r = job % 2, period = job / 2;
    work.proof[r][period] = 0;
    work.masks[r][period][0] = work.masks[r][period][1] = 0;
    if (period == 0) {
      GLOBAL const RowMeasurement* earlier = (GLOBAL const RowMeasurement*)pass.earlier_rows.bytes;
      const bool known = params.kept_step > 0.0f;
      work.earlier[r].usual_step = known ? earlier[y + r].usual_step : 0.0f;
      work.earlier[r].focus_period = known ? earlier[y + r].focus_period : 0;
      UNROLLED (k, 2)
        work.earlier[r].focus_mask[k] = known ? earlier[y + r].focus_mask[k] : 0u;
      work.dim_count[r] = 0;
    }
  }
  STRIDED_FOR (run, PATTERN_RUNS)
    work.starts[run] = first_quad(runs, run);
  STRIDED_FOR (job, runs.count * RUN_QUADS / LANES) {
    const int index = job * LANES;
    take_sample(&pass, 4 * (first_quad(runs, index / RUN_QUADS) + index % RUN_QUADS), y, &params, &work,
                index);
  }
  group_barrier();

  STRIDED_FOR (job, (TERMS + 2) * PATTERN_RUNS) {
    const int term = job / PATTERN_RUNS, run = job % PATTERN_RUNS;
    if (run < runs.count && term < TERMS) {
      Weighted total = {0.0f, 0.0f};
      UNROLLED (k, RUN_QUADS) {
        // Starting at different samples keeps the items out of each other's banks.
        const int index = run * RUN_QUADS + (GROUP_ITEMS > 1 ? (k + job) % RUN_QUADS : k);
        total.weight += work.samples[term][0][index];
        total.sum += work.samples[term][1][index];
      }
      work.runs[term][run] = total;
    } else if (run < runs.count) {
      uint bytes = 0;
      UNROLLED (k, RUN_QUADS)
        bytes += work.dim[term - TERMS][run * RUN_QUADS + k];
      local_add(&work.dim_count[term - TERMS], (int)(bytes * 0x01010101u >> 24));
    }
  }
  group_barrier();

  GLOBAL PatternTotals* totals = (GLOBAL PatternTotals*)pass.totals.bytes;
  STRIDED_FOR (term, GREENS)
    work.steps[term] = step_of_row(work.runs[term], runs.count);
  add_greens(&work, runs, pass.src, y, totals);
  if (seeks_lattice(&params))
    try_lattices(&work, runs);
  group_barrier();

  add_row_costs(&work, &params, totals);
  STRIDED_FOR (r, 2)
    write_row(&work, r, &params, (GLOBAL RowMeasurement*)pass.rows.bytes + y + r);
}
