// Zeroes the vectors of `src` that explain no more of the difference between `from` and `to` than chance
// would. Noise always fits some small warp, which makes still edges wobble and melts fine print.
// Real motion goes on, and noise does not, so more proof is needed where `before` has none.

#include "cell_match.h"
#include "flow_marks.h"
#include "motion_params.h"

#define NEAR_RADIUS 2

enum { EXPLAINED, NEAR_ROWS, WIDE_ROWS };

INLINE floatN explained(const Pass* pass, Point cell, const FlowGateParams* params) {
  const Pixel vector = load_point(pass->src, cell.x, cell.y);
  const CellMatch moved =
      match_cell(pass, cell, vector.c[0] * (1.0f / params->pixel), vector.c[1] * (1.0f / params->pixel),
                 params->to_scale, params->to_offset);
  Pixel from[2][4], to[2][4];
  gather_window(pass->from, 2 * point_columns(cell), 2 * cell.y, 2, 2, from);
  gather_window(pass->to, 2 * point_columns(cell), 2 * cell.y, 2, 2, to);
  floatN sum = 0.0f;
  UNROLLED (k, 4) {
    const floatN still =
        to[k / 2][k % 2].c[0] * params->to_scale + params->to_offset - from[k / 2][k % 2].c[0];
    sum += still * still - moved.residual[k] * moved.residual[k];
  }
  const intN x = point_columns(cell);
  const int width = cell.y >= 0 && cell.y < pass->src.at.height ? pass->src.at.width : 0;
  return x >= 0 && x < width ? sum : (floatN)0.0f;
}

// From 0 to 1, by how many of some cells around this one moved.
INLINE floatN moved_before(const Pass* pass, Point cell) {
  floatN count = 0.0f;
  UNROLLED (k, 4) {
    const Pixel vector =
        load_point(pass->before, cell.x + (k % 2 ? HALO : -HALO), cell.y + (k / 2 ? HALO : -HALO));
    count += saturated(16.0f * (magnitude(vector.c[0]) + magnitude(vector.c[1])));
  }
  return saturated_mad(count, 0.5f, -0.25f);
}

KERNEL void flow_gate(PASS_ARGUMENTS, FlowGateParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);
  LOCAL_ARRAY int votes;
  if (cleared_as_still(&pass, layers, &votes))
    return;
  FOR_EACH_POINT (cell, pass.dst, HALO)
    set_layer(layers, EXPLAINED, cell, explained(&pass, cell, &params));
  group_barrier();
  FOR_EACH_POINT_AROUND (cell, pass.dst, 0, HALO) {
    set_layer(layers, NEAR_ROWS, cell, line_sum(layers, EXPLAINED, cell, NEAR_RADIUS, 1, 0));
    set_layer(layers, WIDE_ROWS, cell, line_sum(layers, EXPLAINED, cell, HALO, 1, 0));
  }
  group_barrier();
  FOR_EACH_POINT (cell, pass.dst, 0) {
    const floatN near_sum = line_sum(layers, NEAR_ROWS, cell, NEAR_RADIUS, 0, 1);
    // Motion nearby says nothing for a cell whose own window speaks against the warp.
    const floatN evidence =
        larger(near_sum * (1.0f / params.near_evidence),
               smaller(line_sum(layers, WIDE_ROWS, cell, HALO, 0, 1) * (1.0f / params.wide_evidence),
                       2.0f + near_sum * (4.0f / params.near_evidence)));
    const floatN caution = blend(params.still_caution, 1.0f, moved_before(&pass, cell));
    Pixel vector = load_point(pass.src, cell.x, cell.y);
    UNROLLED (c, 2)
      vector.c[c] *= saturated_mad(evidence, 2.0f * reciprocal(caution), -1.0f);
    store_point(pass.dst, cell.x, cell.y, vector);
  }
}
