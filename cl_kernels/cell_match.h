// Compares a cell of 2x2 pixels in `from` with a denoised picture, `to`, whose gradients are the cleaner.

#include "points.h"
#include "structure.h"

// For each of the cell's pixels, in reading order.
typedef struct {
  floatN residual[4];
  floatN dx[4];
  floatN dy[4];
} CellMatch;

// The parabola through three values, `t` from the middle one. It blurs less than a straight line would.
INLINE floatN parabola(floatN before, floatN middle, floatN after, floatN t) {
  return middle + 0.5f * t * (after - before + t * (after + before - 2.0f * middle));
}

INLINE CellMatch match_cell(const Pass* pass, Point cell, floatN u, floatN v, float scale, float offset) {
  const intN left = 2 * point_columns(cell);
  const int top = 2 * cell.y;
  const floatN whole_u = round_down(u + 0.5f), whole_v = round_down(v + 0.5f);
  Pixel own[2][4], window[4][4];
  gather_window(pass->from, left, top, 2, 2, own);
  gather_window(undecoded(pass->to), left + to_intN(whole_u) - 1, top + to_intN(whole_v) - 1, 4, 4, window);
  offset += scale * pass->to.at.decode_bias;
  scale *= pass->to.at.decode_scale;
  floatN b[4][4], rows[4][2];
  UNROLLED (r, 4) {
    UNROLLED (i, 4)
      b[r][i] = window[r][i].c[0];
    UNROLLED (i, 2)
      rows[r][i] = parabola(b[r][i], b[r][i + 1], b[r][i + 2], u - whole_u);
  }
  CellMatch match;
  UNROLLED (k, 4) {
    const int r = k / 2, i = k % 2;
    match.residual[k] =
        parabola(rows[r][i], rows[r + 1][i], rows[r + 2][i], v - whole_v) * scale + offset - own[r][i].c[0];
    match.dx[k] =
        scale * scharr(b[r][i + 2] - b[r][i], b[r + 1][i + 2] - b[r + 1][i], b[r + 2][i + 2] - b[r + 2][i]);
    match.dy[k] =
        scale * scharr(b[r + 2][i] - b[r][i], b[r + 2][i + 1] - b[r][i + 1], b[r + 2][i + 2] - b[r][i + 2]);
  }
  return match;
}
