// The focus measure: gradient energy in a grid of cells of the raw source, one to a work-item. The two greens
// of each 2x2 see the same edges but different noise, so the product of their gradients stands in for a
// square. GREEN_X is the column of the green in the upper row; a mono sensor may have either.

#include "sharpness_params.h"

// The two greens of each of two 2x2s that lie side by side.
typedef struct {
  float upper[2];
  float lower[2];
} Greens;

INLINE Greens load_greens(Plane plane, int x, int y) {
  const Quad upper = load_quad(plane, x, y), lower = load_quad(plane, x, y + 1);
  const Greens greens = {{upper.at[GREEN_X].c[0], upper.at[2 + GREEN_X].c[0]},
                         {lower.at[1 - GREEN_X].c[0], lower.at[3 - GREEN_X].c[0]}};
  return greens;
}

INLINE void add_gradient(FocusCell* cell, float upper, float lower) {
  cell->energy += upper * lower;
  cell->noise += 0.5f * (upper - lower) * (upper - lower);
}

INLINE FocusCell measure_focus(Plane plane, int left, int top) {
  FocusCell cell = {0.0f, 1.0f, 0.0f, 0.0f, 0.0f};
  ROLLED for (int y = top; y < top + FOCUS_CELL_SIDE; y += 2) {
    Greens here = load_greens(plane, left, y);
    ROLLED for (int x = left; x < left + FOCUS_CELL_SIDE; x += 4) {
      const Greens right = load_greens(plane, x + 4, y), below = load_greens(plane, x, y + 2);
      add_gradient(&cell, here.upper[1] - here.upper[0], here.lower[1] - here.lower[0]);
      add_gradient(&cell, right.upper[0] - here.upper[1], right.lower[0] - here.lower[1]);
      UNROLLED (i, 2) {
        add_gradient(&cell, below.upper[i] - here.upper[i], below.lower[i] - here.lower[i]);
        cell.level += here.upper[i] + here.lower[i];
        cell.least = smaller(smaller(cell.least, here.upper[i]), smaller(right.lower[i], below.lower[i]));
        // One hot pixel does not raise it.
        cell.peak = larger(cell.peak, smaller(here.upper[i], here.lower[i]));
      }
      here = right;
    }
  }
  // A cell has as many gradients as greens.
  const float share = 2.0f / (FOCUS_CELL_SIDE * FOCUS_CELL_SIDE);
  cell.level *= share;
  cell.energy *= share;
  cell.noise *= share;
  return cell;
}

KERNEL void sharpness(PASS_ARGUMENTS, SharpnessParams params) {
  const Pass pass = OPEN_PASS;
  STRIDED_FOR (job, TILE_WIDTH * TILE_HEIGHT) {
    const int column = group_column() * TILE_WIDTH + job % TILE_WIDTH;
    const int row = group_row() * TILE_HEIGHT + job / TILE_WIDTH;
    if (column < params.cells[0] && row < params.cells[1])
      ((GLOBAL FocusCell*)pass.cells.bytes)[row * FOCUS_COLUMNS + column] = measure_focus(
          pass.src, params.origin[0] + column * params.pitch[0], params.origin[1] + row * params.pitch[1]);
  }
}
