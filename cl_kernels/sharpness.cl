// The focus measure: gradient energy of the greens, at two scales, in a grid of cells of the raw source, one
// cell to a work-item. GREEN_X is the column of the green in the upper row; a mono sensor may have either.

#include "sharpness_params.h"

// The upper and the lower green of each of two 2x2s that lie side by side.
typedef struct {
  float at[2][2];
} Greens;

INLINE Greens load_greens(Plane plane, int x, int y) {
  const Quad upper = load_quad(plane, x, y), lower = load_quad(plane, x, y + 1);
  const Greens greens = {{{upper.at[GREEN_X].c[0], upper.at[2 + GREEN_X].c[0]},
                          {lower.at[1 - GREEN_X].c[0], lower.at[3 - GREEN_X].c[0]}}};
  return greens;
}

INLINE FocusCell measure_focus(Plane plane, int left, int top) {
  FocusCell cell = {0.0f, 1.0f, 0.0f, {0.0f, 0.0f}, {0.0f, 0.0f}, {0.0f, 0.0f}};
  // Of each green. It has two gradients.
  const float share = 2.0f / (FOCUS_CELL_SIDE * FOCUS_CELL_SIDE);
  ROLLED for (int y = 0; y < FOCUS_CELL_SIDE; y += 2) {
    Greens here = load_greens(plane, left, top + y);
    ROLLED for (int x = 0; x < FOCUS_CELL_SIDE; x += 4) {
      const Greens right = load_greens(plane, left + x + 4, top + y);
      const Greens below = load_greens(plane, left + x, top + y + 2);
      UNROLLED (green, 2) {
        const float first = here.at[green][0], second = here.at[green][1];
        const float steps[4] = {second - first, right.at[green][0] - second, below.at[green][0] - first,
                                below.at[green][1] - second};
        UNROLLED (i, 4)
          cell.energy[green] += share * steps[i] * steps[i];
        const float sum = share * (first + second);
        cell.level += sum;
        cell.across[green] += x < FOCUS_CELL_SIDE / 2 ? -4.0f * sum : 4.0f * sum;
        cell.down[green] += y < FOCUS_CELL_SIDE / 2 ? -4.0f * sum : 4.0f * sum;
        cell.least = smaller(smaller(cell.least, right.at[green][0]), smaller(first, second));
        cell.least = smaller(cell.least, smaller(below.at[green][0], below.at[green][1]));
        // One hot pixel does not raise it.
        cell.peak = larger(cell.peak, smaller(here.at[0][green], here.at[1][green]));
      }
      here = right;
    }
  }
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
