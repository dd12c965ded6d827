// What corners and tracking share: gradients, and how well they pin a window down.

// Scharr's filter, from the differences across two pixels in three adjacent lines.
INLINE floatN scharr(floatN before, floatN middle, floatN after) {
  return (3.0f / 32) * (before + after) + (10.0f / 32) * middle;
}

INLINE floatN smaller_eigenvalue(floatN xx, floatN xy, floatN yy) {
  return 0.5f * (xx + yy) - fast_sqrt(0.25f * (xx - yy) * (xx - yy) + xy * xy);
}
