// What the kernels that measure and remove the sensor's patterns agree on.

#include "defects_params.h"

// A green imbalance that is known to within this has a weight of 1.
#define GREEN_DEVIATION 0.01f
// The variance of a measurement that says nothing.
#define UNKNOWN_VARIANCE 1.0f

INLINE float row_variance(const DefectsParams* params, int index) {
  return index == ROW_VARIANCES - 1 ? 0.0f : params->most_row / (float)(1 << index);
}

// The level under which read noise limits a sample's weight. In this unit, no product of the fit exceeds 1.
INLINE float green_offset_unit(const DefectsParams* params) {
  return OF_ONE(fast_sqrt, params->read) * (0.5f / GREEN_DEVIATION);
}

// The share of a node of the green grid at a place from 0 to 1.
INLINE float node_share(float place, int node, int nodes) {
  return fmax(1.0f - fabs(place * (nodes - 1) - node), 0.0f);
}

// A clipped sample shows no pattern, so corrections fade out just under white.
INLINE floatN unclipped_share(floatN value) {
  return saturated_mad(value, -50.0f, 50.0f);
}
