// Reads a field of motion vectors. The structure mirrors isp/motion/flow.h.

#include "sampling.h"

typedef struct {
  float density;
  float first_x;
  float first_y;
  float unit;
} FlowGrid;

// The motion of a place in the picture, in its pixels: c[0] to the right and c[1] down.
INLINE Pixel flow_at(Plane flow, const FlowGrid* grid, floatN x, floatN y) {
  Pixel motion = sample_linear(flow, grid->first_x + grid->density * x, grid->first_y + grid->density * y);
  UNROLLED (c, 2)
    motion.c[c] *= grid->unit;
  return motion;
}
