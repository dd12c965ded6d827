// The simpler way to write a kernel: a work-item has one pixel at a time, and a CPU's lanes are neighbours.
// It suits gathers and small planes, and compiles quickly, but no pixel functions are fused into it.

#include "sampling.h"

// A pixel, or LANES of them side by side, and its place in the work-group's local layers.
typedef struct {
  int x;
  int y;
  int index;
} Point;

// The last vector of a row may stick out, with lanes that hold anything.
#define POINT_PITCH (TILE_WIDTH + 2 * HALO + LANES - 1)
#define POINT_LAYER (POINT_PITCH * (TILE_HEIGHT + 2 * HALO))
#define DECLARE_LAYERS(layers) LOCAL_ARRAY float layers[TILE_LAYERS * POINT_LAYER]

#define VECTORS_ACROSS(halo_x) ((TILE_WIDTH + 2 * (halo_x) + LANES - 1) / LANES)

INLINE Point point_of_job(int job, int halo_x, int halo_y) {
  const uint across = VECTORS_ACROSS(halo_x);
  const int x = job % across * LANES - halo_x, y = job / across - halo_y;
  const Point point = {group_column() * TILE_WIDTH + x, group_row() * TILE_HEIGHT + y,
                       (y + HALO) * POINT_PITCH + x + HALO};
  return point;
}

// Visits the work-group's part of `plane`, grown by a halo of at most HALO, which may lie outside the frame.
#define FOR_EACH_POINT_AROUND(point, plane, halo_x, halo_y)                \
  STRIDED_FOR (job, VECTORS_ACROSS(halo_x) * (TILE_HEIGHT + 2 * (halo_y))) \
    for (Point point = point_of_job(job, halo_x, halo_y), *once = &point;  \
         once && point.x < (plane).at.width + (halo_x) && point.y < (plane).at.height + (halo_y); once = 0)
#define FOR_EACH_POINT(point, plane, halo) FOR_EACH_POINT_AROUND (point, plane, halo, halo)

INLINE intN point_columns(Point point) {
  return point.x + LANE_INDEX;
}

INLINE floatN layer_at(LOCAL const float* layers, int layer, Point point, int dx, int dy) {
  return *(LOCAL const loose_floatN*)(layers + (layer * POINT_LAYER + point.index + dy * POINT_PITCH + dx));
}

// Over `radius` points each way, in steps of (dx, dy).
INLINE floatN line_sum(LOCAL const float* layers, int layer, Point point, int radius, int dx, int dy) {
  floatN sum = layer_at(layers, layer, point, -radius * dx, -radius * dy);
  UP_TO (i, 2 * radius, 2 * HALO)
    sum += layer_at(layers, layer, point, (i + 1 - radius) * dx, (i + 1 - radius) * dy);
  return sum;
}

INLINE void set_layer(LOCAL float* layers, int layer, Point point, floatN value) {
  *(LOCAL loose_floatN*)(layers + (layer * POINT_LAYER + point.index)) = value;
}

INLINE GLOBAL uchar* point_address(Plane plane, int channel, int x, int y) {
  return channel_start(plane, channel) +
         (y * plane.at.stride + x * plane.layout.step * (plane.layout.bits / 8));
}

// Outside the frame, the nearest pixel inside.
INLINE Pixel load_point(Plane plane, int x, int y) {
#if LANES > 1
  const Layout layout = plane.layout;
  const bool plain =
      layout.bits >= 16 && layout.step == (layout.planar ? 1 : layout.channels) && layout.step < 3;
  if (plain && x >= 0 && x + LANES <= plane.at.width) {
    y = y < 0 ? 0 : y < plane.at.height ? y : plane.at.height - 1;
    Pixel pixel = zero_pixel();
    UNROLLED (c, layout.channels) {
      GLOBAL const uchar* bytes = point_address(plane, c, x, y);
      if (layout.bits == 32)
        pixel.c[c] = *(GLOBAL const loose_floatN*)bytes;
      else if (layout.step == 2)
        pixel.c[c] = decode(plane, *(GLOBAL const loose_uintN*)bytes >> 16 * layout.positions[c] & 0xffffu);
      else
        pixel.c[c] = decode(plane, to_uintN(*(GLOBAL const loose_ushortN*)bytes));
    }
    return pixel;
  }
#endif
  return gather_nearest(plane, x + LANE_INDEX, y);
}

// For the planner's own planes, whose rows have room for a last whole vector. `x` is a multiple of LANES.
INLINE void store_point(Plane plane, int x, int y, Pixel pixel) {
  const Layout layout = plane.layout;
  UP_TO (c, layout.planar ? layout.channels : 1, 3) {
    GLOBAL uchar* bytes = point_address(plane, c, x, y);
    if (layout.bits == 32) {
      *(GLOBAL loose_floatN*)bytes = pixel.c[c];
    } else {
      uintN word = encode(plane, pixel.c[c]);
      if (layout.step == 2)
        word |= encode(plane, pixel.c[1]) << 16;
      store_words(bytes, 2 * layout.step, true, &word);
    }
  }
}
