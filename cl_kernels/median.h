// The median along a row or a column of a local layer. One after the other stands in for a 5x5 median.

#include "points.h"

INLINE floatN median_of_5(LOCAL const float* layers, int layer, Point point, int dx, int dy) {
  floatN v[5];
  UNROLLED (i, 5)
    v[i] = layer_at(layers, layer, point, (i - 2) * dx, (i - 2) * dy);
  // The least and the greatest of four cannot be the median of five.
  const floatN a = larger(smaller(v[0], v[1]), smaller(v[2], v[3]));
  const floatN b = smaller(larger(v[0], v[1]), larger(v[2], v[3]));
  return clamped(v[4], smaller(a, b), larger(a, b));
}
