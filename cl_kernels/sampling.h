// Reads a plane between its pixels, whose centres are at whole coordinates. The border is replicated.

// gather_nearest() for one of several pixels in a row, whose address a GPU then works out only once.
INLINE Pixel gather_in_row(Plane plane, intN x, intN y) {
#if LANES == 1
  plane.bytes += (uint)(plane.at.offset + clamped_index(y, plane.at.height) * plane.at.stride);
  plane.at.offset = 0;
  return gather_pixel(plane, clamped_index(x, plane.at.width), 0);
#else
  return gather_nearest(plane, x, y);
#endif
}

// gather_in_row() for a grey plane of the planner's, and lanes that are two pixels apart, from -1 on. Lanes
// right of the frame may get anything.
INLINE floatN gather_two_apart(Plane plane, intN x, int y) {
#if LANES == 1
  return gather_in_row(plane, x, y).c[0];
#else
  GLOBAL const ushort* row = (GLOBAL const ushort*)place_in(plane, 0, 0, min(max(y, 0), plane.at.height - 1));
  const uintN later = *(GLOBAL const loose_uintN*)(row + x[1]) & 0xffffu;
  uintN samples = row[max(x[0], 0)];
  UNROLLED (lane, LANES - 1)
    samples[lane + 1] = later[lane];
  return decode(plane, samples);
#endif
}

// The pixels from a place on, or outside the frame the nearest inside.
INLINE void gather_window(Plane plane, intN left, intN top, int columns, int rows, Pixel pixels[][4]) {
  // A branch would keep a GPU from starting all of its loads at once.
  if (LANES > 1 && window_inside(plane, left, top, columns, rows)) {
    UP_TO (r, rows, 4)
      gather_run(plane, left, top + r, columns, pixels[r]);
    return;
  }
  UP_TO (r, rows, 4) {
    UP_TO (i, columns, 4)
      pixels[r][i] = gather_in_row(plane, left + i, top + r);
  }
}

// load_quad(), but pixels beyond the frame's sides may hold anything. A GPU then needs no branch, and waits
// for several loads at once.
INLINE Quad load_loose_quad(Plane plane, int x, int y) {
#if LANES == 1
  if (plane.layout.packing != PACKING_IPU3)
    return load_inner_quad(plane, clamped_index(x, plane.at.width) & ~3, clamped_index(y, plane.at.height));
#endif
  return load_quad(plane, x, y);
}

// The plane with its samples as they are stored. A weighted mean of them needs decoding only once.
INLINE Plane undecoded(Plane plane) {
  plane.at.decode_scale = 1.0f;
  plane.at.decode_bias = -0.0f;
  return plane;
}

INLINE floatN decoded(Plane plane, floatN mean) {
  return plane.layout.bits == 32 ? mean : mean * plane.at.decode_scale + plane.at.decode_bias;
}

INLINE Pixel sample_linear(Plane plane, floatN x, floatN y) {
  const floatN left = round_down(x), top = round_down(y);
  Pixel corners[2][4], rows[2];
  gather_window(undecoded(plane), to_intN(left), to_intN(top), 2, 2, corners);
  UNROLLED (r, 2)
    rows[r] = blend_pixels(corners[r][0], corners[r][1], x - left);
  Pixel mean = zero_pixel();
  FOR_EACH_CHANNEL (c, plane.layout)
    mean.c[c] = decoded(plane, blend(rows[0].c[c], rows[1].c[c], y - top));
  return mean;
}

// Keys's cubic for the pixels at -1, 0, 1 and 2, seen from `t`. A `sharpness` of 0.5 is Catmull-Rom.
INLINE void cubic_weights(floatN t, float sharpness, floatN weights[4]) {
  const floatN s = 1.0f - t;
  weights[0] = -sharpness * t * s * s;
  weights[3] = -sharpness * t * t * s;
  weights[1] = s * s * (1.0f + 2.0f * t) - weights[3];
  weights[2] = t * t * (1.0f + 2.0f * s) - weights[0];
}

// For a plane of one channel.
INLINE floatN sample_cubic(Plane plane, floatN x, floatN y) {
  const floatN left = round_down(x), top = round_down(y);
  floatN across[4], down[4];
  cubic_weights(x - left, 0.5f, across);
  cubic_weights(y - top, 0.5f, down);
  Pixel pixels[4][4];
  gather_window(undecoded(plane), to_intN(left) - 1, to_intN(top) - 1, 4, 4, pixels);
  floatN sum = 0.0f;
  UNROLLED (r, 4) {
    floatN row = 0.0f;
    UNROLLED (i, 4)
      row += across[i] * pixels[r][i].c[0];
    sum += down[r] * row;
  }
  return decoded(plane, sum);
}
