#pragma once

// The mesh has a node on the corner of every cell of the output, which holds the place in the source, with
// pixels' centres at whole coordinates.
typedef struct {
  int cell_bits;       // A cell's side is 2 to this power, and at least a block's.
  float cell_share;    // 1 over that side.
  float black;         // For what lies outside the source,
  float sharpness[2];  // and how many of the picture's pixels a sample spans, so that its edge is as sharp.
} DewarpParams;
