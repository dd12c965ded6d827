// What the kernels of super-resolution share. Each pixel of the frame has a cell of SCALE x SCALE bins on the
// fine grid, and every neighbouring frame puts exactly one of its own samples into that cell.

#include "points.h"

// The bin that the frame's own sample lies in. For an even SCALE, bins are half a pixel right of and below
// the fine pixels, so that the sample is exactly on one.
#define HOME_BIN ((SCALE - 1) / 2)

// A sample sees the fine pixels from BLUR_BEFORE before its bin to BLUR_AFTER after it: the lens's blur, then
// the mean over a sensor pixel.
#define BLUR_BEFORE ((BLUR_TAPS - 1) / 2)
#define BLUR_AFTER (BLUR_TAPS / 2)

// Sums of weights are stored in this unit.
#define WEIGHT_UNIT 32.0f

typedef struct {
  float taps[12];
} Blur;

// Along one axis, how many pixels away the neighbour's sample for a cell is.
INLINE floatN pixels_to_sample(floatN motion) {
  return -round_down((HOME_BIN + 0.5f) / SCALE - motion);
}

// Where that sample lands in the cell, in bins: from -0.5 to SCALE - 0.5.
INLINE floatN place_in_cell(floatN motion) {
  return HOME_BIN + SCALE * (pixels_to_sample(motion) - motion);
}

// Blurs a layer along (dx, dy). With a negative direction it is the transpose, from bins back to pixels.
INLINE floatN blur_along(const Blur* blur, LOCAL const float* layers, int layer, Point point, int dx,
                         int dy) {
  floatN sum = 0.0f;
  UNROLLED (t, BLUR_TAPS)
    sum += blur->taps[t] * layer_at(layers, layer, point, (t - BLUR_BEFORE) * dx, (t - BLUR_BEFORE) * dy);
  return sum;
}

INLINE floatN zero_outside(Plane plane, Point point, floatN value) {
  const intN x = point_columns(point);
  const int width = point.y >= 0 && point.y < plane.at.height ? plane.at.width : 0;
  return x >= 0 && x < width ? value : (floatN)0.0f;
}

INLINE Pixel pair_of(floatN first, floatN second) {
  Pixel pixel = zero_pixel();
  pixel.c[0] = first;
  pixel.c[1] = second;
  return pixel;
}
