// One step of gradient descent, with Nesterov's momentum, from the estimate in `src` to a better one in
// `dst`. The cost is the misfit of the blurred estimate to the merged samples, plus bilateral total
// variation.

#include "superres.h"

typedef struct {
  Blur blur;
  float misfit_limit;  // Huber's: a larger misfit pulls no harder.
  float misfit_gain;
  float edge_limit;       // The same for the difference of two pixels.
  float edge_gains[9];    // By their distance in a city block.
  float stiffness;        // 1 over the step where there are no samples,
  float stiffness_added;  // and what each unit of coverage adds.
  float momentum;
  float carried;  // The momentum, or 0 on the first step.
} DescendParams;

// A layer is used again once the step that reads it is over.
enum { ESTIMATE, BLURRED, PULL, PULL_X, PULL_Y, HALF_BLURRED = PULL, BIN_PULL = BLURRED, HALF_SPREAD = PULL };

INLINE floatN slope(LOCAL const float* layers, int layer, Point point, int dx, int dy) {
  return 0.5f * (layer_at(layers, layer, point, dx, dy) - layer_at(layers, layer, point, -dx, -dy));
}

INLINE floatN variation_gradient(LOCAL const float* layers, Point point, const DescendParams* params) {
  const floatN centre = layer_at(layers, ESTIMATE, point, 0, 0);
  floatN sum = 0.0f;
  UNROLLED (i, BTV_SIZE * BTV_SIZE) {
    const int dx = i % BTV_SIZE - BTV_SIZE / 2, dy = i / BTV_SIZE - BTV_SIZE / 2;
    const int distance = (dx < 0 ? -dx : dx) + (dy < 0 ? -dy : dy);
    if (distance > 0) {
      const floatN edge = centre - layer_at(layers, ESTIMATE, point, dx, dy);
      sum += params->edge_gains[distance] * clamped(edge, -params->edge_limit, params->edge_limit);
    }
  }
  return sum;
}

KERNEL void superres_descend(PASS_ARGUMENTS, DescendParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);

  FOR_EACH_POINT (point, pass.dst, HALO)
    set_layer(layers, ESTIMATE, point, load_point(pass.src, point.x, point.y).c[0]);
  group_barrier();

  // What a sample in each bin would read.
  FOR_EACH_POINT_AROUND (point, pass.dst, 2 * BLUR_AFTER + 2, BLUR_AFTER + 2)
    set_layer(layers, HALF_BLURRED, point, blur_along(&params.blur, layers, ESTIMATE, point, 0, 1));
  group_barrier();
  FOR_EACH_POINT (point, pass.dst, BLUR_AFTER + 2)
    set_layer(layers, BLURRED, point, blur_along(&params.blur, layers, HALF_BLURRED, point, 1, 0));
  group_barrier();

  // How hard the real samples pull, which lie a little off the bin's centre.
  FOR_EACH_POINT (point, pass.dst, BLUR_AFTER + 1) {
    const Pixel bin = load_point(pass.bins, point.x, point.y);
    const Pixel offset = load_point(pass.offsets, point.x, point.y);
    const floatN misfit = layer_at(layers, BLURRED, point, 0, 0) - bin.c[0] +
                          offset.c[0] * slope(layers, BLURRED, point, 1, 0) +
                          offset.c[1] * slope(layers, BLURRED, point, 0, 1);
    const floatN pull =
        zero_outside(pass.dst, point, bin.c[1] * clamped(misfit, -params.misfit_limit, params.misfit_limit));
    set_layer(layers, PULL, point, pull);
    set_layer(layers, PULL_X, point, pull * offset.c[0]);
    set_layer(layers, PULL_Y, point, pull * offset.c[1]);
  }
  group_barrier();

  // The same way back, transposed.
  FOR_EACH_POINT (point, pass.dst, BLUR_AFTER) {
    set_layer(layers, BIN_PULL, point,
              layer_at(layers, PULL, point, 0, 0) - slope(layers, PULL_X, point, 1, 0) -
                  slope(layers, PULL_Y, point, 0, 1));
  }
  group_barrier();
  FOR_EACH_POINT_AROUND (point, pass.dst, BLUR_AFTER, 0)
    set_layer(layers, HALF_SPREAD, point, blur_along(&params.blur, layers, BIN_PULL, point, 0, -1));
  group_barrier();

  FOR_EACH_POINT (point, pass.dst, 0) {
    const floatN gradient =
        WEIGHT_UNIT * params.misfit_gain * blur_along(&params.blur, layers, HALF_SPREAD, point, -1, 0) +
        variation_gradient(layers, point, &params);
    const floatN coverage = WEIGHT_UNIT * load_point(pass.coverage, point.x, point.y).c[0];
    const floatN step = gradient * reciprocal(params.stiffness + params.stiffness_added * coverage);
    const floatN velocity = params.carried * load_point(pass.velocity_before, point.x, point.y).c[0] - step;
    const floatN estimate = layer_at(layers, ESTIMATE, point, 0, 0) + params.momentum * velocity - step;
    store_point(pass.velocity, point.x, point.y, pair_of(velocity, 0.0f));
    store_point(pass.dst, point.x, point.y, pair_of(estimate, 0.0f));
  }
}
