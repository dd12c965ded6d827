#pragma once

// What sharpness.cl takes and gives.

enum { FOCUS_CELL_SIDE = 16, FOCUS_COLUMNS = 48, FOCUS_ROWS = 32 };

typedef struct {
  int origin[2];  // Of the first cell. Both are multiples of 4.
  int pitch[2];   // From one cell to the next; multiples of 4 too.
  int cells[2];
} SharpnessParams;

// Of a cell's greens, as the codes come.
typedef struct {
  float level;
  float least;
  float peak;
  // For the upper greens and for the lower ones:
  float energy[2];  // the mean square of the step from one to the next,
  float across[2];  // and the right half's mean less the left half's.
  float down[2];
} FocusCell;
