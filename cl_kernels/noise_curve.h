// Looks up the noise at a brightness and a place.

#include "noise_params.h"

// A sum of ramps, because indexing the knots would be a gather.
INLINE floatN noise_variance(const NoiseCurve* curve, floatN brightness) {
  const floatN place = fast_sqrt(larger(brightness - curve->black, 0.0f));
  floatN variance = curve->variance[0];
  UNROLLED (k, NOISE_KNOTS - 1)
    variance +=
        (curve->variance[k + 1] - curve->variance[k]) * saturated_mad(place, NOISE_KNOTS - 1.0f, (float)-k);
  return variance;
}

INLINE floatN brightness_of(Pixel pixel, int channels) {
  return channels == 3 ? 0.25f * (pixel.c[0] + pixel.c[2]) + 0.5f * pixel.c[1] : pixel.c[0];
}

// The factor on the variance of the quad at (x, y).
INLINE floatN shaded_variance(ShadedNoise shading, Plane plane, int x, int y) {
  const floatN across =
      shading.first[0] + to_floatN(lane_columns(x + 2)) * (shading.span[0] / plane.at.width);
  const float down = shading.first[1] + (y | 1) * (shading.span[1] / plane.at.height);
  const floatN factor = 1.0f + shading.rise * (across * across + down * down - 1.0f / 3);
  return factor * factor;
}

// A plane's value at a pixel of `chroma`. It has the full size, or a halved one.
INLINE floatN gather_over_chroma(Plane plane, Layout chroma, int x, int y) {
  return gather_nearest(plane, (lane_columns(x) << chroma.halved_x) >> plane.layout.halved_x,
                        (y << chroma.halved_y) >> plane.layout.halved_y)
      .c[0];
}

// The same for a block.
INLINE Block load_over_chroma(Plane plane, Layout chroma, int x, int y) {
  if (plane.layout.halved_x == chroma.halved_x && plane.layout.halved_y == chroma.halved_y)
    return load_plane_block(plane, x, y, BORDER_REPLICATE);
  Block block = zero_block();
  FOR_EACH_PIXEL (r, i)
    block.row[r].at[i].c[0] = gather_over_chroma(plane, chroma, x + i, y + r);
  return block;
}
