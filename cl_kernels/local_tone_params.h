#pragma once

// The parameters of local tone mapping. Its grid has nodes on the picture's corners and evenly between, and
// each node has a gain for each of TONE_BINS brightnesses, from white down. So that a pixel needs one load,
// it is stored cell by cell and then bin by bin, as four words: each corner's gain for that bin and the next.

enum { TONE_BINS = 16 };

typedef struct {
  int columns;
  int rows;
  float lift;         // Of the square roots in `src`.
  float bin_stops;    // From one bin to the next.
  float pivot;        // The stops under white from which gain starts.
  float compression;  // The share of each further stop that is given back,
  float most;         // up to this many stops.
  float falloff;      // 1 over the square of the stops from a bin at which a sample stops counting for it.
} ToneGridParams;

typedef struct {
  int columns;
  int rows;
  float scale[2];  // The grid's cells for each pixel.
  float bins_per_stop;
  float weights[3];  // Of the channels, in a pixel's brightness.
} LocalToneParams;
