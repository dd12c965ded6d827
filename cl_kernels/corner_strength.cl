// The smaller eigenvalue of the gradients' products, averaged over a window (Shi and Tomasi, 1994).

#include "points.h"
#include "structure.h"

enum { LUMA, XX, XY, YY };

#define RADIUS (HALO - 1)
#define WINDOW (2 * RADIUS + 1)

KERNEL void corner_strength(PASS_ARGUMENTS) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);
  FOR_EACH_POINT (point, pass.dst, HALO)
    set_layer(layers, LUMA, point, load_point(pass.src, point.x, point.y).c[0]);
  group_barrier();
  FOR_EACH_POINT (point, pass.dst, RADIUS) {
    floatN across[3], down[3];
    UNROLLED (i, 3) {
      across[i] = layer_at(layers, LUMA, point, 1, i - 1) - layer_at(layers, LUMA, point, -1, i - 1);
      down[i] = layer_at(layers, LUMA, point, i - 1, 1) - layer_at(layers, LUMA, point, i - 1, -1);
    }
    const floatN gx = scharr(across[0], across[1], across[2]), gy = scharr(down[0], down[1], down[2]);
    set_layer(layers, XX, point, gx * gx);
    set_layer(layers, XY, point, gx * gy);
    set_layer(layers, YY, point, gy * gy);
  }
  group_barrier();
  FOR_EACH_POINT (point, pass.dst, 0) {
    Pixel sums = zero_pixel();
    UNROLLED (c, 3) {
      UNROLLED (i, WINDOW * WINDOW)
        sums.c[c] += layer_at(layers, XX + c, point, i % WINDOW - RADIUS, i / WINDOW - RADIUS);
    }
    sums.c[0] = smaller_eigenvalue(sums.c[0], sums.c[1], sums.c[2]) * (1.0f / (WINDOW * WINDOW));
    store_point(pass.dst, point.x, point.y, sums);
  }
}
