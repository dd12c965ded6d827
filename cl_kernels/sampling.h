// Reads a plane between its pixels, whose centres are at whole coordinates. The border is replicated.

INLINE Pixel sample_linear(Plane plane, floatN x, floatN y) {
  const floatN left = round_down(x), top = round_down(y);
  Pixel rows[2];
  UNROLLED (r, 2) {
    rows[r] = blend_pixels(gather_nearest(plane, to_intN(left), to_intN(top) + r),
                           gather_nearest(plane, to_intN(left) + 1, to_intN(top) + r), x - left);
  }
  return blend_pixels(rows[0], rows[1], y - top);
}

// Keys's cubic for the pixels at -1, 0, 1 and 2, seen from `t`. A `sharpness` of 0.5 is Catmull-Rom.
INLINE void cubic_weights(floatN t, float sharpness, floatN weights[4]) {
  const floatN s = 1.0f - t;
  weights[0] = -sharpness * t * s * s;
  weights[3] = -sharpness * t * t * s;
  weights[1] = s * s * (1.0f + 2.0f * t) - weights[3];
  weights[2] = t * t * (1.0f + 2.0f * s) - weights[0];
}

INLINE Pixel sample_cubic(Plane plane, floatN x, floatN y) {
  const floatN left = round_down(x), top = round_down(y);
  floatN across[4], down[4];
  cubic_weights(x - left, 0.5f, across);
  cubic_weights(y - top, 0.5f, down);
  Pixel sum = zero_pixel();
  UNROLLED (r, 4) {
    UNROLLED (i, 4) {
      const Pixel pixel = gather_nearest(plane, to_intN(left) + (i - 1), to_intN(top) + (r - 1));
      UNROLLED (c, plane.layout.channels)
        sum.c[c] += down[r] * across[i] * pixel.c[c];
    }
  }
  return sum;
}
