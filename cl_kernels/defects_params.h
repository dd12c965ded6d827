#pragma once

// The parameters of the `defects` stage, and what its first pass measures for its second.

enum {
  // Each row is sampled in this many runs of quads, or as many as fit.
  PATTERN_RUNS = 8,
  RUN_QUADS = 16,
  LATTICE_TURNS = 4,
  // The row noise's variance is one of a series that halves, and ends in 0.
  ROW_VARIANCES = 16,
  COST_UNIT = 256,
  // Green imbalance is measured on a grid, whose outer nodes lie on the picture's edges.
  GREEN_COLUMNS = 4,
  GREEN_ROWS = 3,
  GREEN_UNIT = 16384,
};

// Half of the gap between the greens is fitted as gain * level + offset. These are the weighted sums of the
// products that the fit needs, where ONE stands for the offset's unit.
enum { LEVEL_LEVEL, LEVEL_GAP, LEVEL_ONE, ONE_ONE, ONE_GAP, GREEN_SUMS };

typedef struct {
  float shot;  // A sample's variance is shot * level + read.
  float read;
  float blank;         // Pixels under this are zeros, as under a privacy mask.
  float caution;       // A factor on every margin for a defect.
  float most_row;      // The first of the row noise's variances.
  float kept_step;     // What `usual_step` keeps of the frame before: 0 on a clip's first frame.
  float usual_spread;  // The variance of the frame before's `usual_step`, over that of a `step`.
  int row_noise;       // Whether to correct each of these.
  int green_imbalance;
  int focus_pixels;
  int lattice_turn;  // Which pairs of rows look for focus pixels, or -1 for all.
} DefectsParams;

// A row is compared with the one two below it, which has the same colours.
typedef struct {
  float step;                  // How much higher that row lies.
  float noise_variance;        // The error of `step` from noise and texture,
  float scene_variance;        // and from whatever differs along the row.
  float usual_step;            // A running mean of `step`, up to this frame,
  float earlier_step;          // and up to the one before.
  int focus_period;            // The quads after which the row's focus pixels repeat, or 0 if it has none.
  unsigned int focus_mask[2];  // A bit for each pixel of one period.
} RowMeasurement;

// Integer sums, so the order of the additions cannot change them.
typedef struct {
  // How badly each variance of row noise explains the rows: against their neighbours, and their past.
  int row_costs[2][ROW_VARIANCES];
  int greens[GREEN_ROWS][GREEN_COLUMNS][GREEN_SUMS];
} PatternTotals;

typedef struct {
  float scale;     // From the table to the picture's values.
  int last;        // The table's last entry.
  int transposed;  // Whether it runs down the picture.
} ColumnOffsetsParams;
