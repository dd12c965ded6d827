#pragma once

// The parameters of motion estimation.

// How a flow's vectors lie over a picture.
typedef struct {
  float density;  // Pixel x of the picture is at first_x + density * x among the vectors.
  float first_x;
  float first_y;
  float unit;  // The picture's pixels for a vector of length 1.
} FlowGrid;

typedef struct {
  float seed_density;  // The vectors of `src` for each of ours, across.
  float pixel;         // A pixel of this level, in the units of the vectors.
  float stiffness;     // How hard a cell pulls its window towards its own vector,
  float damping;       // and what each unit of squared residual adds to that.
  float tolerance;     // The sum of the squared residual and gradient that halves a cell's weight.
  float step_scale;    // The share of the residual that a step aims to remove.
  float to_scale;      // With TO_HISTORY, these bring `to` to the exposure of `from`.
  float to_offset;
  float unchanged;  // The mean squared difference that flow_watch.h lets pass. Under 0, it marks all.
} LucasKanadeParams;

typedef struct {
  float pixel;     // A pixel of this level, in the units of the vectors.
  float to_scale;  // As for Lucas-Kanade.
  float to_offset;
  float near_evidence;  // How much of a small window's squared residual a warp must explain to be kept,
  float wide_evidence;  // or else of a large one's.
  float still_caution;  // The factor on both where nothing moved on the frame before.
} FlowGateParams;

typedef struct {
  float seed_density;  // The vectors of `src` for each of ours, across.
  float gain;          // From the units of `src` to ours.
} Tvl1WarpParams;

typedef struct {
  int iterations;
  float theta;      // How loosely the vectors that fit the data are tied to the smooth ones.
  float data_step;  // lambda * theta
  float dual_step;  // tau / theta
  float flatness;   // The squared gradient under which the data's pull fades.
} Tvl1SolveParams;

typedef struct {
  int cell;              // The side of the squares that each give a corner at most.
  float least_strength;  // The smaller eigenvalue that a corner needs.
} CornerParams;

typedef struct {
  float pixel;  // Of this level, in those of level 0.
  int width;    // Of level 0.
  int height;
  int iterations;
  float least_eigenvalue;  // Under it a point is lost.
} TrackParams;
