// What the demosaics share.

// Overshoot beside a clipped highlight would tint it. Noise below black is kept, as in black_level.
// ROOTS, the square roots, have been lifted clear of it, and a GPU clamps from 0 to 1 for nothing.
INLINE Pixel without_overshoot(Pixel rgb) {
  UNROLLED (c, 3)
    rgb.c[c] = ROOTS ? saturated(rgb.c[c]) : clamped(rgb.c[c], -0.125f, 1.0f);
  return rgb;
}
