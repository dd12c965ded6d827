// Marks where a motion search is worth running, with a 1 for each 4x4 pixels of `fine_from`: where it differs
// from `fine_to` by more than noise, or where `before`, the last frame's flow, has motion nearby. Those are
// the cells of the next coarser level, so that level's first pass does it.

#include "motion_params.h"
#include "points.h"

#if HAS_FINE_FROM

#define WATCH_RADIUS 2

// The first two are free again after the barrier in cleared_as_still().
enum { SQUARES, SQUARE_ROWS, MARKS = TILE_LAYERS - 1 };

// Over the limit, so that the window is changed if its sum is above 0.
INLINE floatN excess(const Pass* pass, Point point, const LucasKanadeParams* params) {
  floatN sum = 0.0f;
  UNROLLED (r, 4) {
    const Quad from = load_loose_quad(pass->fine_from, 4 * point.x, 4 * point.y + r);
    const Quad to = load_loose_quad(pass->fine_to, 4 * point.x, 4 * point.y + r);
    UNROLLED (i, 4) {
      const floatN difference = to.at[i].c[0] * params->to_scale + params->to_offset - from.at[i].c[0];
      const intN x = lane_columns(4 * point.x + i);
      sum +=
          x >= 0 && x < pass->fine_from.at.width ? difference * difference - params->unchanged : (floatN)0.0f;
    }
  }
  const Pixel before = gather_nearest(pass->before, 2 * point_columns(point), 2 * point.y);
  return sum + 1e6f * (magnitude(before.c[0]) + magnitude(before.c[1]));
}

// Writes the tile's marks to `marks`, for later passes, and to the layer MARKS, for this one.
INLINE void watch_for_change(const Pass* pass, LOCAL float* layers, const LucasKanadeParams* params) {
  FOR_EACH_POINT (point, pass->marks, WATCH_RADIUS)
    set_layer(layers, SQUARES, point, excess(pass, point, params));
  group_barrier();
  FOR_EACH_POINT_AROUND (point, pass->marks, 0, WATCH_RADIUS)
    set_layer(layers, SQUARE_ROWS, point, line_sum(layers, SQUARES, point, WATCH_RADIUS, 1, 0));
  group_barrier();
  FOR_EACH_POINT (point, pass->marks, 0) {
    Pixel mark = zero_pixel();
    mark.c[0] = line_sum(layers, SQUARE_ROWS, point, WATCH_RADIUS, 0, 1) > 0.0f ? (floatN)1.0f : (floatN)0.0f;
    set_layer(layers, MARKS, point, mark.c[0]);
    store_point(pass->marks, point.x, point.y, mark);
  }
}

#endif
