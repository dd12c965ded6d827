// Between light and its square root, in which shot noise is the same at every brightness.

#include "color_params.h"

INLINE Pixel to_root(Pixel pixel, PixelCoord coord, const RootParams* params) {
  const float scale = 1.0f / (1.0f + params->lift);
  UNROLLED (c, 3)
    pixel.c[c] = fast_sqrt(saturated_mad(pixel.c[c], scale, params->lift * scale));
  return pixel;
}

// For roots that no filter has averaged.
INLINE Pixel from_plain_root(Pixel pixel, PixelCoord coord, const RootParams* params) {
  UNROLLED (c, 3) {
    const floatN square = saturated(pixel.c[c] * magnitude(pixel.c[c]));
    pixel.c[c] = square * (1.0f + params->lift) - params->lift;
  }
  return pixel;
}

INLINE Pixel from_root(Pixel pixel, PixelCoord coord, const RootParams* params) {
  UNROLLED (c, 3) {
    const floatN root = larger(pixel.c[c], 0.0f), square = root * root;
    pixel.c[c] = square * (1.0f + params->lift) + params->offset[c] +
                 params->bias[c] * reciprocal(larger(square, params->black_square));
  }
  // Close to the inverse of a clipped Gaussian's mean.
  if (params->floor_mean[1] > 0.0f) {
    UNROLLED (c, 3) {
      const float floor_mean = params->floor_mean[c];
      pixel.c[c] -= floor_mean * fast_exp2(1.4427f - larger(pixel.c[c], 0.0f) * (1.4427f / floor_mean));
    }
  }
  // The tone curve would clip half of that noise, and leave the rest as a tint on black.
  const floatN grey = 0.25f * (pixel.c[0] + pixel.c[2]) + 0.5f * pixel.c[1], lit = larger(grey, 0.0f);
  const floatN fading = params->neutral_below * reciprocal(lit * lit + (params->neutral_below + 1e-30f));
  UNROLLED (c, 3)
    pixel.c[c] = blend(pixel.c[c], grey, fading);
  return pixel;
}
