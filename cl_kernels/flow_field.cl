// Brings the flow in `src` to every pixel, with the mean absolute residual over a window that reaches HALO
// pixels each way. The frame's border is replicated.

#include "flow.h"
#include "points.h"

enum { RIGHT, DOWN, RESIDUAL, ROW_SUM };

#define WINDOW (2 * HALO + 1)

KERNEL void flow_field(PASS_ARGUMENTS, FlowGrid grid) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);
  FOR_EACH_POINT (point, pass.dst, HALO) {
    const floatN x = to_floatN(clamped_index(point_columns(point), pass.dst.at.width));
    const floatN y = to_floatN(clamped_index(point.y, pass.dst.at.height));
    const Pixel motion = flow_at(pass.src, &grid, x, y);
    const floatN moved = sample_linear(pass.to, x + motion.c[0], y + motion.c[1]).c[0];
    set_layer(layers, RIGHT, point, motion.c[0]);
    set_layer(layers, DOWN, point, motion.c[1]);
    set_layer(layers, RESIDUAL, point, magnitude(moved - load_point(pass.from, point.x, point.y).c[0]));
  }
  group_barrier();
  FOR_EACH_POINT_AROUND (point, pass.dst, 0, HALO) {
    floatN sum = 0.0f;
    UNROLLED (i, WINDOW)
      sum += layer_at(layers, RESIDUAL, point, i - HALO, 0);
    set_layer(layers, ROW_SUM, point, sum);
  }
  group_barrier();
  FOR_EACH_POINT (point, pass.dst, 0) {
    Pixel field = zero_pixel();
    field.c[0] = layer_at(layers, RIGHT, point, 0, 0);
    field.c[1] = layer_at(layers, DOWN, point, 0, 0);
    UNROLLED (i, WINDOW)
      field.c[2] += layer_at(layers, ROW_SUM, point, 0, i - HALO) * (255.0f / (WINDOW * WINDOW));
    store_point(pass.dst, point.x, point.y, field);
  }
}
