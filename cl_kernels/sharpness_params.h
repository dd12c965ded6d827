#pragma once

// What sharpness.cl takes and gives.

enum { FOCUS_CELL_SIDE = 16, FOCUS_COLUMNS = 48, FOCUS_ROWS = 32 };

typedef struct {
  int origin[2];  // Of the first cell. Both are multiples of 4.
  int pitch[2];   // From one cell to the next; multiples of 4 too.
  int cells[2];
} SharpnessParams;

// Means over a cell's greens, as the codes come.
typedef struct {
  float level;
  float least;
  float peak;
  float energy;  // The product of the two greens' gradients, to which noise adds nothing on average.
  float noise;   // Half the square of their difference, which is the variance of a gradient's noise or more.
} FocusCell;
