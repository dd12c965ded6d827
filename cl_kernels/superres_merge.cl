// Sorts the samples of `src` and of its neighbours, which lie one below another in `samples` and `motions`,
// into bins. `dst` gets each bin's mean and weight, `offsets` how far off its centre the samples are on
// average, and `coverage` the weight that bears on each fine pixel.

#include "superres.h"

typedef struct {
  Blur blur;
  int first;  // The neighbours that this frame has.
  int end;
} MergeParams;

enum { WEIGHT, MEAN, OFFSET_X, OFFSET_Y, SPREAD_DOWN };

KERNEL void superres_merge(PASS_ARGUMENTS, MergeParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);

  FOR_EACH_POINT (point, pass.dst, BLUR_AFTER) {
    const intN fine_x = clamped_index(point_columns(point), pass.dst.at.width);
    const intN fine_y = clamped_index((intN)point.y, pass.dst.at.height);
    const intN x = fine_x / SCALE, y = fine_y / SCALE;
    const floatN bin_x = to_floatN(fine_x - SCALE * x), bin_y = to_floatN(fine_y - SCALE * y);

    floatN total = bin_x == (float)HOME_BIN && bin_y == (float)HOME_BIN ? (floatN)1.0f : (floatN)0.0f;
    floatN sum = total * gather_pixel(pass.src, x, y).c[0], sum_x = 0.0f, sum_y = 0.0f;
#ifdef HAS_SAMPLES
    ROLLED for (int k = params.first; k < params.end; ++k) {
      const Pixel motion = gather_pixel(pass.motions, x, y + k * pass.src.at.height);
      const Pixel sample = gather_pixel(pass.samples, x, y + k * pass.src.at.height);
      const floatN dx = place_in_cell(motion.c[0]) - bin_x, dy = place_in_cell(motion.c[1]) - bin_y;
      // The slope makes up for an offset only in part, so samples near the centre count for more.
      const floatN weight = dx >= -0.5f && dx < 0.5f && dy >= -0.5f && dy < 0.5f
                                ? sample.c[1] * reciprocal(1.0f + 2.0f * (dx * dx + dy * dy))
                                : (floatN)0.0f;
      total += weight;
      sum += weight * sample.c[0];
      sum_x += weight * dx;
      sum_y += weight * dy;
    }
#endif
    const floatN share = reciprocal(larger(total, 1e-4f));
    set_layer(layers, WEIGHT, point, zero_outside(pass.dst, point, total * (1 / WEIGHT_UNIT)));
    set_layer(layers, MEAN, point, sum * share);
    set_layer(layers, OFFSET_X, point, sum_x * share);
    set_layer(layers, OFFSET_Y, point, sum_y * share);
  }
  group_barrier();

  FOR_EACH_POINT_AROUND (point, pass.dst, BLUR_AFTER, 0)
    set_layer(layers, SPREAD_DOWN, point, blur_along(&params.blur, layers, WEIGHT, point, 0, -1));
  group_barrier();

  FOR_EACH_POINT (point, pass.dst, 0) {
    store_point(pass.dst, point.x, point.y,
                pair_of(layer_at(layers, MEAN, point, 0, 0), layer_at(layers, WEIGHT, point, 0, 0)));
    store_point(pass.offsets, point.x, point.y,
                pair_of(layer_at(layers, OFFSET_X, point, 0, 0), layer_at(layers, OFFSET_Y, point, 0, 0)));
    store_point(pass.coverage, point.x, point.y,
                pair_of(blur_along(&params.blur, layers, SPREAD_DOWN, point, -1, 0), 0.0f));
  }
}
