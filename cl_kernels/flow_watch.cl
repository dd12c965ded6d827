// Marks where a motion search is worth running, with a 1 for each 4x4 pixels of `from`: where it differs from
// `to` by more than noise, or where `before`, the last frame's flow, has motion nearby.

#include "motion_params.h"
#include "points.h"

enum { SQUARES, ROW_SUMS };

// Over the limit, so that the window is changed if its sum is above 0.
INLINE floatN excess(const Pass* pass, Point point, const FlowWatchParams* params) {
  floatN sum = 0.0f;
  UNROLLED (r, 4) {
    const Quad from = load_loose_quad(pass->from, 4 * point.x, 4 * point.y + r);
    const Quad to = load_loose_quad(pass->to, 4 * point.x, 4 * point.y + r);
    UNROLLED (i, 4) {
      const floatN difference = to.at[i].c[0] * params->to_scale + params->to_offset - from.at[i].c[0];
      const intN x = lane_columns(4 * point.x + i);
      sum += x >= 0 && x < pass->from.at.width ? difference * difference - params->limit : (floatN)0.0f;
    }
  }
  const Pixel before = gather_nearest(pass->before, 2 * point_columns(point), 2 * point.y);
  return sum + 1e6f * (magnitude(before.c[0]) + magnitude(before.c[1]));
}

KERNEL void flow_watch(PASS_ARGUMENTS, FlowWatchParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);
  FOR_EACH_POINT (point, pass.dst, HALO)
    set_layer(layers, SQUARES, point, excess(&pass, point, &params));
  group_barrier();
  FOR_EACH_POINT_AROUND (point, pass.dst, 0, HALO)
    set_layer(layers, ROW_SUMS, point, line_sum(layers, SQUARES, point, HALO, 1, 0));
  group_barrier();
  FOR_EACH_POINT (point, pass.dst, 0) {
    Pixel mark = zero_pixel();
    mark.c[0] = line_sum(layers, ROW_SUMS, point, HALO, 0, 1) > 0.0f ? (floatN)1.0f : (floatN)0.0f;
    store_point(pass.dst, point.x, point.y, mark);
  }
}
