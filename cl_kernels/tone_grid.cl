// Fills the grid of local_tone.cl from `src`, which is luma as square roots. A work-group has a
// node. For each bin it averages the samples around the node that are about as bright as the bin, and turns
// that mean into a gain.

#include "local_tone_params.h"

// The samples across a node's window, which reaches this many cells each way.
#define SIDE 24
#define REACH 1.5f
// Each bin's sum is split among this many work-items.
#define PARTS 8

#define BIN_VECTORS (TONE_BINS / LANES)
#define AT(values, index) (*(LOCAL loose_floatN*)((values) + (index)))

INLINE floatN opening(floatN stops, const ToneGridParams* params) {
  // Both ends are rounded, so that a gradient shows no kink.
  const floatN under = smaller(stops - params->pivot, 40.0f);
  const floatN wanted = params->compression * (1.0f / 3) * fast_log2(1.0f + fast_exp2(3.0f * under));
  const floatN share = wanted * reciprocal(params->most + 1e-6f), fourth = share * share * share * share;
  return larger(wanted, 0.0f) * fast_exp2(-0.25f * fast_log2(1.0f + smaller(fourth, 1e30f)));
}

KERNEL void tone_grid(PASS_ARGUMENTS, ToneGridParams params) {
  const Pass pass = OPEN_PASS;
  LOCAL_ARRAY float stops[SIDE * SIDE];
  LOCAL_ARRAY float nearness[SIDE * SIDE];
  LOCAL_ARRAY float sums[PARTS * TONE_BINS];
  LOCAL_ARRAY float weights[PARTS * TONE_BINS];
  LOCAL_ARRAY uint gains[TONE_BINS];
  STRIDED_FOR (job, SIDE * SIDE / LANES) {
    const int first = job * LANES;
    const floatN dx = to_floatN(2 * (first % SIDE + LANE_INDEX) + 1 - SIDE) * (1.0f / SIDE);
    const floatN dy = (2 * (first / SIDE) + 1 - SIDE) * (1.0f / SIDE);
    const floatN x = ((float)group_column() + REACH * dx) * (1.0f / (params.columns - 1));
    const floatN y = ((float)group_row() + REACH * dy) * (1.0f / (params.rows - 1));
    const floatN root = gather_nearest(pass.src, to_intN(x * (float)pass.src.at.width),
                                       to_intN(y * (float)pass.src.at.height))
                            .c[0];
    const floatN light = root * root * (1.0f + params.lift) - params.lift;
    AT(stops, first) = smaller(-fast_log2(larger(light, 1e-9f)), (TONE_BINS - 1) * params.bin_stops);
    const floatN window = (1.0f - dx * dx) * (1.0f - dy * dy);
    AT(nearness, first) = x < 0.0f || x > 1.0f || y < 0.0f || y > 1.0f ? (floatN)0.0f : window * window;
  }
  group_barrier();
  STRIDED_FOR (job, PARTS * BIN_VECTORS) {
    const floatN own = to_floatN(job % BIN_VECTORS * LANES + LANE_INDEX) * params.bin_stops;
    floatN sum = 0.0f, total = 0.0f;
    for (int i = job / BIN_VECTORS; i < SIDE * SIDE; i += PARTS) {
      const floatN distance = stops[i] - own;
      const floatN likeness = larger(1.0f - params.falloff * distance * distance, 0.0f);
      const floatN weight = nearness[i] * likeness * likeness;
      sum += weight * distance;
      total += weight;
    }
    AT(sums, job * LANES) = sum;
    AT(weights, job * LANES) = total;
  }
  group_barrier();
  STRIDED_FOR (job, BIN_VECTORS) {
    // Something too small to fill a sample is its own surround.
    floatN sum = 0.0f, total = 0.5f;
    UNROLLED (part, PARTS) {
      sum += AT(sums, part * TONE_BINS + job * LANES);
      total += AT(weights, part * TONE_BINS + job * LANES);
    }
    const floatN own = to_floatN(job * LANES + LANE_INDEX) * params.bin_stops;
    *(LOCAL loose_uintN*)(gains + job * LANES) = encode(pass.dst, opening(own + sum / total, &params));
  }
  group_barrier();
  STRIDED_FOR (job, 4 * TONE_BINS) {
    const int bin = job / 4, corner = job % 4;
    const int column = group_column() - corner % 2, row = group_row() - corner / 2;
    if (column >= 0 && row >= 0)
      *(GLOBAL uint*)place_in(pass.dst, 0, 4 * (4 * TONE_BINS * column + job), row) =
          gains[bin] | gains[min(bin + 1, TONE_BINS - 1)] << 16;
  }
}
