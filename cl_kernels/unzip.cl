// Demosaicing leaves a zip along coloured edges: luma that alternates from pixel to pixel. Deblurring would
// take it for detail. This removes the alternation along each edge, and leaves what lies across it.

#include "points.h"

KERNEL void unzip(PASS_ARGUMENTS) {
  const Pass pass = OPEN_PASS;
  FOR_EACH_POINT (point, pass.dst, 0) {
    floatN near[5][5];
    UNROLLED (i, 25)
      near[i / 5][i % 5] = load_point(pass.src, point.x + i % 5 - 2, point.y + i / 5 - 2).c[0];

    // Pixels two apart have the same colour, so a zip does not show in these.
    const float least = 9.0f / (255 * 255);
    floatN change_x = least, change_y = least;
    UNROLLED (i, 9) {
      const floatN dx = near[1 + i / 3][i % 3 + 2] - near[1 + i / 3][i % 3];
      const floatN dy = near[i % 3 + 2][1 + i / 3] - near[i % 3][1 + i / 3];
      change_x += dx * dx;
      change_y += dy * dy;
    }
    floatN along_x = 0.0f, along_y = 0.0f;
    UNROLLED (i, 5) {
      const float tap = i == 2 ? 10.0f / 16 : i % 2 ? 4.0f / 16 : -1.0f / 16;
      along_x += tap * near[2][i];
      along_y += tap * near[i][2];
    }
    Pixel pixel = zero_pixel();
    pixel.c[0] = blend(along_x, along_y, change_x * reciprocal(change_x + change_y));
    store_point(pass.dst, point.x, point.y, pixel);
  }
}
