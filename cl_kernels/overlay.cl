// Draws a band of outlined text. The table holds a byte for each of its pixels.

#include "overlay_params.h"

INLINE Pixel overlay(Pixel pixel, PixelCoord coord, const OverlayParams* params, GLOBAL const float* table) {
  // All lanes are in one row.
  const int row = coord.y * params->step[1] - params->top;
  if (row < 0 || row >= params->rows)
    return pixel;
  const intN column = clamped_index(coord.x * params->step[0], params->width);
  const floatN paint = to_floatN(gather_u8((GLOBAL const uchar*)table + row * params->width, column)) *
                       (1.0f / OVERLAY_OUTLINE);
  UNROLLED (c, 3) {
    const floatN ink = params->black[c] + larger(paint - 1.0f, 0.0f) * (params->white[c] - params->black[c]);
    pixel.c[c] = blend(pixel.c[c], ink, smaller(paint, 1.0f));
  }
  return pixel;
}
