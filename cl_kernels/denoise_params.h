#pragma once

// The parameters of the denoisers.

#include "motion_params.h"
#include "noise_params.h"

typedef struct {
  FlowGrid grid;
  float scale;  // These bring the history to this frame's exposure.
  float offset;
  float square_offset;  // With ROOT_LUMA, it is then added to the square, for a change of the lift.
} HistoryParams;

typedef struct {
  float gain;       // The new frame's share where nothing moves.
  float threshold;  // The difference that still counts as noise.
  float ramp;       // How fast the gain rises above the threshold.
  HistoryParams history;
} TnrThresholdParams;

typedef struct {
  NoiseCurve noise;
  HistoryParams history;
  float variance_floor;  // The least variance that the history is taken to have.
  float least_gain;      // The new frame's least share.
  float square_limit;    // The 6x6 mean of squared differences that noise explains,
  float mean_limit;      // and the squared mean, both over the variance of a difference.
  float mean_emphasis;   // What the second counts for beside the first.
  float misalignment;    // The variance, in pixels squared, that each warp adds to the history's place.
  ShadedNoise shading;
} TnrAdaptiveParams;

typedef struct {
  float threshold;  // For the channels' mean.
  int frames;       // Fewer than FRAMES at the start of a clip.
} TnrRgbParams;

// A spatial filter's share of the result is start + slope * the share of the noise variance that is left.
typedef struct {
  float start;
  float slope;
  int everywhere;  // Set where even what stands still is noisy, so that no tile need ask.
} NoiseFade;

typedef struct {
  NoiseCurve noise;
  // log2(weight) = min(allowance - sharpness * squared patch distance / variance, 0) - falloff * r^2
  float sharpness;
  float allowance;
  float falloff;
  float least_remaining;  // The least share of the variance that temporal denoising is taken to leave.
  float border_value;     // For a constant border.
  float grain;            // A factor on the variance of noise that no temporal denoising has touched.
  float scale;            // These bring the values to where half precision holds their squared differences.
  float offset;
  NoiseFade fade;
  ShadedNoise shading;
} NlmParams;

typedef struct {
  NoiseCurve reach;  // The squared difference at which a neighbour's weight falls to zero.
  NoiseFade fade;
  ShadedNoise shading;
  float luma_weight;  // What a difference in luma counts for beside one in chroma.
} NlmCoarseParams;

typedef struct {
  float amount;  // The share of a coarser scale's correction that is added.
} CorrectionParams;
