// Noise variance at evenly spaced brightnesses from 0 to 1. Mirrors isp/control/noise_model.h.

#define NOISE_KNOTS 9

typedef struct {
  float variance[NOISE_KNOTS];
} NoiseCurve;

// A sum of ramps, because indexing the knots would be a gather.
INLINE floatN noise_variance(const NoiseCurve* curve, floatN brightness) {
  floatN variance = curve->variance[0];
  UNROLLED (k, NOISE_KNOTS - 1)
    variance +=
        (curve->variance[k + 1] - curve->variance[k]) * saturated(brightness * (NOISE_KNOTS - 1) - (float)k);
  return variance;
}

INLINE floatN brightness_of(Pixel pixel, int channels) {
  return channels == 3 ? 0.25f * (pixel.c[0] + pixel.c[2]) + 0.5f * pixel.c[1] : pixel.c[0];
}

// A full-size plane's value at a pixel of `chroma`.
INLINE floatN gather_over_chroma(Plane plane, Layout chroma, int x, int y) {
  return gather_nearest(plane, lane_columns(x) << chroma.halved_x, y << chroma.halved_y).c[0];
}
