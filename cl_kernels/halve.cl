// The next level of a pyramid. The filter is 1 3 3 1, so each pixel is centred on a 2x2 of the source.

#include "points.h"

KERNEL void halve(PASS_ARGUMENTS) {
  const Pass pass = OPEN_PASS;
  FOR_EACH_POINT (point, pass.dst, 0) {
    Pixel sum = zero_pixel();
    UNROLLED (r, 4) {
      UNROLLED (i, 4) {
        const float weight = (r % 3 ? 0.375f : 0.125f) * (i % 3 ? 0.375f : 0.125f);
        sum.c[0] +=
            weight * gather_nearest(pass.src, 2 * point_columns(point) + (i - 1), 2 * point.y + r - 1).c[0];
      }
    }
    store_point(pass.dst, point.x, point.y, sum);
  }
}
