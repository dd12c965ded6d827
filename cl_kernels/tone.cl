// Digital gain and the transfer curve, then contrast and saturation. The host picks the functions to chain.

#include "color_params.h"

INLINE Pixel tone_gain(Pixel pixel, PixelCoord coord, const ToneParams* params) {
  UNROLLED (c, 3)
    pixel.c[c] = saturated(pixel.c[c] * params->gain);
  return pixel;
}

// An S-curve that leaves black, the middle and white in place.
INLINE Pixel tone_contrast(Pixel pixel, PixelCoord coord, const ToneParams* params) {
  UNROLLED (c, 3) {
    const floatN y = pixel.c[c];
    pixel.c[c] = y * (params->contrast[0] + y * (params->contrast[1] + y * params->contrast[2]));
  }
  return pixel;
}

// Gain, shoulder, curve and contrast at once, with one inverse square root where a division and a power would
// be.
INLINE Pixel tone_camera(Pixel pixel, PixelCoord coord, const ToneParams* params) {
  const CameraCurve curve = params->camera;
  UNROLLED (c, 3) {
    const floatN x = saturated(pixel.c[c] * curve.gain);
    const floatN excess = saturated_mad(x, curve.bend, curve.bend_start);
    const floatN gap = curve.peak - x * fast_rsqrt(excess * excess + (x * curve.scale + curve.toe));
    pixel.c[c] = curve.peak * curve.peak - gap * gap;
  }
  return tone_contrast(pixel, coord, params);
}

INLINE Pixel tone_power(Pixel pixel, PixelCoord coord, const ToneParams* params) {
  UNROLLED (c, 3) {
    const floatN x = pixel.c[c];
    const floatN curved =
        (1.0f + params->curve.lift) * fast_exp2(params->curve.power * fast_log2(x)) - params->curve.lift;
    pixel.c[c] = x < params->curve.toe ? x * params->curve.slope : curved;
  }
  return pixel;
}

// The table is spaced by the square root of the light, since curves are steepest in the shadows.
INLINE Pixel tone_table(Pixel pixel, PixelCoord coord, const ToneParams* params, GLOBAL const float* table) {
  UNROLLED (c, 3) {
    const floatN place = fast_sqrt(pixel.c[c]) * (float)TONE_TABLE_STEPS;
    const intN index = clamped_index(to_intN(place), TONE_TABLE_STEPS);
    pixel.c[c] = blend(gather_float(table, index), gather_float(table + 1, index), place - to_floatN(index));
  }
  return pixel;
}

INLINE Pixel tone_saturation(Pixel pixel, PixelCoord coord, const ToneParams* params) {
  const float fading = 1.0f - params->saturation;
  if (fading == 0.0f)
    return pixel;
  const floatN grey =
      0.299f * fading * pixel.c[0] + 0.587f * fading * pixel.c[1] + 0.114f * fading * pixel.c[2];
  UNROLLED (c, 3)
    pixel.c[c] = saturated_mad(pixel.c[c], params->saturation, grey);
  return pixel;
}
