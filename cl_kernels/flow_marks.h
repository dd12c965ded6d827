// Leaves out the motion search where flow_watch.h saw nothing, if the pass has its `marks`. A mark spans
// 2^MARK_SHIFT cells each way. A cell with none has no motion, whether or not its tile was searched.

#include "flow_watch.h"

INLINE floatN mark_of(const Pass* pass, LOCAL const float* layers, Point cell) {
#if HAS_FINE_FROM
  return layer_at(layers, MARKS, cell, 0, 0);
#elif HAS_MARKS
  const floatN mark =
      gather_nearest(pass->marks, point_columns(cell) >> MARK_SHIFT, cell.y >> MARK_SHIFT).c[0];
  return mark > 0.5f ? (floatN)1.0f : (floatN)0.0f;
#else
  return 1.0f;
#endif
}

// Fills the tile with zeros if it has no mark. All of the work-group's items get the same answer.
INLINE bool cleared_as_still(const Pass* pass, LOCAL const float* layers, LOCAL int* votes) {
#if HAS_MARKS
  bool marked = false;
  FOR_EACH_POINT (cell, pass->dst, 0)
    marked = marked || any_lane(mark_of(pass, layers, cell) > 0.0f);
  if (any_item(marked, votes))
    return false;
  FOR_EACH_POINT (cell, pass->dst, 0)
    store_point(pass->dst, cell.x, cell.y, zero_pixel());
  return true;
#else
  return false;
#endif
}
