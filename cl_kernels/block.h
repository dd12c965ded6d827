// A work-group owns a tile of the output, and its items work through it in blocks. The pixel functions that
// the planner fused into a pass run here, from the lists ON_LOAD, ON_STORE and ON_STORE_LAST.

#include "chroma.h"

typedef struct {
  Quad row[2];
} Block;

// A place in the frame, and the same place in the work-group's tile.
typedef struct {
  int x;
  int y;
  int quad;
  int row;
} TilePos;

#define TILE_VECTORS (TILE_WIDTH / (4 * LANES))

INLINE TilePos tile_pos(int quad, int row) {
  const TilePos pos = {group_column() * TILE_WIDTH + 4 * quad, group_row() * (PACK * TILE_HEIGHT) + row, quad,
                       row};
  return pos;
}

// Runs its statement once with `pos` defined, if `wanted` holds for it.
#define AT_TILE_POS(pos, quad, row, wanted) \
  for (TilePos pos = tile_pos(quad, row), *once = &pos; once && (wanted); once = 0)

// Visits the top-left corner of every 4 x BLOCK_ROWS pixels that the work-group has in `plane`.
#define FOR_EACH_BLOCK(pos, plane)                                                          \
  STRIDED_FOR (job, TILE_HEIGHT / BLOCK_ROWS * TILE_VECTORS)                                \
  AT_TILE_POS(pos, (uint)job % TILE_VECTORS * LANES, (uint)job / TILE_VECTORS * BLOCK_ROWS, \
              pos.x < (plane).at.width && pos.y < (plane).at.height)

#define FOR_EACH_PIXEL(r, i) \
  UNROLLED (r, 2)            \
    UNROLLED (i, 4)

INLINE Block zero_block() {
  Block block;
  FOR_EACH_PIXEL (r, i)
    block.row[r].at[i] = zero_pixel();
  return block;
}

INLINE PixelCoord pixel_coord(int x, int y, int r, int i) {
  const PixelCoord coord = {lane_columns(x + i), y + r, 2 * r + i % 2};
  return coord;
}

// `x` is a multiple of 4 and `y` of 2, here and below.
INLINE bool block_inside(Plane plane, int x, int y) {
  return quad_inside(plane, x) && y >= 0 && y + 2 <= plane.at.height;
}

INLINE Block load_inner_block(Plane plane, int x, int y) {
  Block block;
  UNROLLED (r, 2)
    block.row[r] = load_inner_quad(plane, x, y + r);
  return block;
}

INLINE Block load_plane_block(Plane plane, int x, int y, int border) {
  // With one test for both rows, a GPU waits for memory once.
  if (LANES == 1 && block_inside(plane, x, y))
    return load_inner_block(plane, x, y);
  Block block;
  UNROLLED (r, 2)
    block.row[r] = load_bordered_quad(plane, x, y + r, border);
  return block;
}

// Each function goes over the whole block before the next. A CPU cannot look far enough ahead to overlap one
// pixel's long chain with another's.
#define ON_BLOCK(call)                                \
  FOR_EACH_PIXEL (r, i) {                             \
    const Pixel pixel = block.row[r].at[i];           \
    const PixelCoord coord = pixel_coord(x, y, r, i); \
    block.row[r].at[i] = call;                        \
  }

INLINE Block after_load(const Pass* pass, Block block, int x, int y) {
  ON_LOAD(ON_BLOCK)
  return block;
}

INLINE Block load_block(const Pass* pass, int x, int y, int border) {
  return after_load(pass, load_plane_block(pass->src, x, y, border), x, y);
}

// Leaves in the first pixel of each of the layout's samples the mean of its pixels. At an odd edge the last
// pixel stands alone.
INLINE Block subsampled(const Pass* pass, Layout layout, Block block, int x, int y) {
  const bool whole = pass->dst.layout.whole_blocks;
  const int width = whole ? 0x7fffffff : pass->dst.at.width;
  UNROLLED (c, 3) {
    UP_TO (i, layout.halved_y ? 4 : 0, 4) {
      const floatN above = block.row[0].at[i].c[c], below = block.row[1].at[i].c[c];
      block.row[0].at[i].c[c] += whole || y + 1 < pass->dst.at.height ? below : above;
    }
    FOR_EACH_PIXEL (r, i) {
      const floatN own = block.row[r].at[i].c[c], right = block.row[r].at[i | 1].c[c];
      const floatN sum = layout.halved_x ? own + (lane_columns(x + i + 1) < width ? right : own) : own;
      block.row[r].at[i].c[c] = sum * (1.0f / (1 << (layout.halved_x + layout.halved_y)));
    }
  }
  return block;
}

// The plane's channels are those of the means from `first` on.
INLINE void store_subsampled(Plane plane, const Block* means, int first, int x, int y) {
  const Layout layout = plane.layout;
  UP_TO (r, 2 >> layout.halved_y, 2) {
    Quad quad = means->row[r];
    UP_TO (i, 4 >> layout.halved_x, 4) {
      UNROLLED (c, 2)
        quad.at[i].c[c] = means->row[r].at[i << layout.halved_x].c[first + c];
    }
    store_pixels(plane, x >> layout.halved_x, (y >> layout.halved_y) + r, quad, 4 >> layout.halved_x);
  }
}

// Averages the first channel down to the sampling of `plane`.
INLINE void store_averaged(const Pass* pass, Plane plane, Block block, int x, int y) {
  const Block means = subsampled(pass, plane.layout, block, x, y);
  store_subsampled(plane, &means, 0, x, y);
}

INLINE Block after_last_affine(const Pass* pass, Block block, int x, int y) {
  ON_STORE_LAST(ON_BLOCK)
  return block;
}

// `src_chroma` goes past the kernel's own work, and joins the block's luma here.
// `kept` gets the block as it is, where a conversion was fused although other passes read its source.
// `dst_halved` gets the result's luma at half its size.
INLINE void store_block(const Pass* pass, int x, int y, Block block) {
#if HAS_SRC_CHROMA
  // With a loop here, Intel's compiler 2.40 leaves the block in memory.
  block.row[0] = with_chroma(pass, x, y, 0, block.row[0]);
  block.row[1] = with_chroma(pass, x, y, 1, block.row[1]);
#endif
#if HAS_KEPT
  UNROLLED (r, 2)
    store_quad(pass->kept, x, y + r, block.row[r]);
#endif
  ON_STORE(ON_BLOCK)
  // The matrix to YUV gives the same after the mean, where it has fewer pixels to work on.
  const Layout layout = pass->dst.layout, chroma = pass->dst_chroma.layout;
  const bool paired = layout.channels == 3 && layout.halved_x;
  Block means = block;
  if (paired || chroma.channels)
    means = after_last_affine(pass, subsampled(pass, paired ? layout : chroma, block, x, y), x, y);
  block = after_last_affine(pass, block, x, y);
  FOR_EACH_PIXEL (r, i) {
    UP_TO (c, paired ? 2 : 0, 2)
      block.row[r].at[i].c[c + 1] = means.row[r].at[i].c[c + 1];
  }
  UNROLLED (r, 2)
    store_quad(pass->dst, x, y + r, block.row[r]);
  if (chroma.channels)
    store_subsampled(pass->dst_chroma, &means, 1, x, y);
#if HAS_DST_HALVED
  store_averaged(pass, pass->dst_halved, block, x, y);
#endif
}
