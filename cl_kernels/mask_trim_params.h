#pragma once

typedef struct {
  int columns;  // The table has a byte for each 2x2 of the picture.
  int rows;
} MaskTrimParams;
