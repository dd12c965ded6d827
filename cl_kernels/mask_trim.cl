// Blackens each 2x2 whose byte in the table is set.

#include "mask_trim_params.h"

INLINE Pixel mask_trim(Pixel pixel, PixelCoord coord, const MaskTrimParams* params,
                       GLOBAL const float* table) {
  GLOBAL const uchar* row =
      (GLOBAL const uchar*)table + min(coord.y >> 1, params->rows - 1) * params->columns;
  const floatN kept = 1.0f - to_floatN(gather_u8(row, clamped_index(coord.x >> 1, params->columns)));
  UNROLLED (c, 3)
    pixel.c[c] *= kept;
  return pixel;
}
