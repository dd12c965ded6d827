#pragma once

// What statistics.cl takes and gives. It measures cells of 8x8 pixels.

enum {
  ZONE_COLUMNS = 32,
  ZONE_ROWS = 24,
  HISTOGRAM_BINS = 128,
  DARK_BINS = 256,
  DARK_DIVISOR = 4,
  BRIGHT_BINS = 256,
  NOISE_BANDS = 12,
  NOISE_CLASSES = 88,
  // Sums are integers, in which 1 counts as this. A zone has at most 16 cells, and a bin may have them all.
  LEVEL_UNIT = 1 << 26,
  BIN_LEVEL_UNIT = 1 << 18,
  ENERGY_UNIT = 1024
};

typedef struct {
  int origin[2];  // The part of the frame that is measured. It starts on a multiple of 4.
  int size[2];
  int cells[2];  // They are spread evenly over it.
  float black;
  float clip;     // A cell with a sample from here up counts as clipped.
  float even[2];  // A cell is too even for noise if its range squared is under even[0] * level + even[1].
  float largest_code;
  float decoding[2];  // A scale and an offset for the entries of `curve`.
} StatisticsParams;

typedef struct {
  unsigned sums[3];  // Of the unclipped cells' mean red, green and blue.
  unsigned cells;
  unsigned clipped_cells;
} Zone;

typedef struct {
  unsigned cells;
  unsigned level;
  unsigned energy;
} NoiseBin;

// Half of a cell's rows choose its bin and the others are measured, so that noise cannot make the lowest bins
// read below black.
typedef struct {
  unsigned cells;
  unsigned sums[3];
  unsigned scatter;  // How far apart the two greens are.
} DarkBin;

typedef struct {
  unsigned cells;
  unsigned level;
} Pile;

typedef struct {
  unsigned cells;
  Pile equal;  // The cells in which one colour is all at the highest code,
  Pile even;   // and the others that are too even for noise, with their lowest code.
} BrightBin;

typedef struct {
  Zone zones[ZONE_ROWS * ZONE_COLUMNS];
  // The brightest sample of each 2x2, by the square root of its level above black.
  unsigned histogram[HISTOGRAM_BINS];
  // These two count codes as they come, and leave out the cells at the edges. Sound cells by their mean, from
  // 0 to 1 / DARK_DIVISOR,
  DarkBin darkest[DARK_BINS];
  // and bright ones by their second highest sample.
  BrightBin brightest[BRIGHT_BINS];
  // Cells by brightness, and then from the most textured to the flattest, in half octaves of variance from 1.
  NoiseBin noise[NOISE_BANDS][NOISE_CLASSES];
  // For a 16-bit format, the bits that are set in any dark cell's range of codes.
  unsigned range_bits;
} StatisticsTotals;
