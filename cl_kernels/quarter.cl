// Two levels of a pyramid at once: `dst` has a quarter of the source's width and height, and `halved`, if the
// pass has it, half. Each halving filters with 1 3 3 1, so its pixels are centred on a 2x2 of the level
// before.

#include "points.h"

// The source pixels that bear on one of `dst`, each way, and how many of them lie before its own four.
#define SPAN 10
#define BEFORE 3

INLINE floatN halving(const floatN* four) {
  return 0.125f * (four[0] + four[3]) + 0.375f * (four[1] + four[2]);
}

// Halves the four values around pixel `place`. They are of a level of `size`, whose border is replicated.
INLINE floatN halve_again(const floatN halves[4], intN place, int size) {
  // Choosing between an array's elements would have some compilers index it in memory.
  const floatN a = halves[0], b = halves[1], c = halves[2], d = halves[3];
  const floatN third = 2 * place + 1 < size ? c : b;
  const floatN four[4] = {place > 0 ? a : b, b, third, 2 * place + 2 < size ? d : third};
  return halving(four);
}

// The 4x4 pixels of the halved level that bear on a point.
INLINE void halve_around(Plane plane, Point point, floatN halves[4][4]) {
  floatN columns[SPAN][SPAN], rows[4][SPAN];
  // AMD's compiler would find one loop over all the rows too long to unroll.
  UNROLLED_ON_GPU (part, 2) {
    UNROLLED_ON_GPU (row, SPAN / 2) {
      const int r = part * (SPAN / 2) + row;
      Quad quads[3];
      UNROLLED (q, 3)
        quads[q] = load_loose_quad(undecoded(plane), 4 * (point.x + q - 1), 4 * point.y + r - BEFORE);
      UNROLLED (i, SPAN)
        columns[i][r] = quads[(i + 1) / 4].at[(i + 1) % 4].c[0];
    }
  }
  UNROLLED (i, SPAN) {
    UNROLLED (r, 4)
      rows[r][i] = halving(columns[i] + 2 * r);
  }
  const intN x = 4 * point_columns(point);
  UNROLLED (r, 4) {
    UNROLLED (i, BEFORE) {
      const floatN first = rows[r][BEFORE], before = rows[r][i];
      rows[r][i] = x > 0 ? before : first;
    }
    UNROLLED (i, SPAN - BEFORE - 1) {
      const floatN last = rows[r][BEFORE + i], next = rows[r][BEFORE + i + 1];
      rows[r][BEFORE + i + 1] = x + i + 1 < plane.at.width ? next : last;
    }
    UNROLLED (i, 4)
      halves[r][i] = decoded(plane, halving(rows[r] + 2 * i));
  }
}

KERNEL void quarter(PASS_ARGUMENTS) {
  const Pass pass = OPEN_PASS;
  FOR_EACH_POINT (point, pass.dst, 0) {
    floatN halves[4][4], rows[4];
    halve_around(pass.src, point, halves);
    UNROLLED (r, 4)
      rows[r] = halve_again(halves[r], point_columns(point), (pass.src.at.width + 1) / 2);
    Pixel pixel = zero_pixel();
    pixel.c[0] = halve_again(rows, point.y, (pass.src.at.height + 1) / 2);
    store_point(pass.dst, point.x, point.y, pixel);
#if HAS_HALVED
    UNROLLED (r, 2) {
      const uintN pair = encode(pass.halved, halves[r + 1][1]) | encode(pass.halved, halves[r + 1][2]) << 16;
      if (2 * point.y + r < pass.halved.at.height)
        store_words(point_address(pass.halved, 0, 2 * point.x, 2 * point.y + r), 4, true, &pair);
    }
#endif
  }
}
