// Multiplies linear light by the gain that `grid` has, in stops, for the pixel's place and brightness.

#include "local_tone_params.h"

INLINE Pixel local_tone(Pixel pixel, PixelCoord coord, const LocalToneParams* params, Plane grid) {
  const floatN light =
      params->weights[0] * pixel.c[0] + params->weights[1] * pixel.c[1] + params->weights[2] * pixel.c[2];
  const floatN depth =
      clamped(-params->bins_per_stop * fast_log2(larger(light, 1e-9f)), 0.0f, TONE_BINS - 1.0f);
  // The gain changes slowly with the place, so a 2x2 shares one.
  const floatN across = to_floatN(coord.x | 1) * params->scale[0], down = (coord.y | 1) * params->scale[1];
  const intN bin = to_intN(depth);
  const intN column = clamped_index(to_intN(across), params->columns - 1);
  const intN row = clamped_index(to_intN(down), params->rows - 1);
  const floatN right = across - to_floatN(column), below = down - to_floatN(row);
  uintN corners[4];
  gather_words(grid.bytes, row * grid.at.stride + (column * TONE_BINS + bin) * 16, corners);
  floatN stops[2] = {0.0f, 0.0f};
  UNROLLED (k, 4) {
    const floatN weight = (k % 2 ? right : 1.0f - right) * (k / 2 ? below : 1.0f - below);
    UNROLLED (next, 2)
      stops[next] += weight * sample_to_float(bit_field(&corners[k], 16 * next, 16));
  }
  const floatN gain = fast_exp2(grid.at.decode_scale * blend(stops[0], stops[1], depth - to_floatN(bin)));
  UNROLLED (c, 3)
    pixel.c[c] *= gain;
  return pixel;
}
