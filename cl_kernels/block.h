// A work-group owns a tile of the output, and its items work through it in blocks. The pixel functions that
// the planner fused into a pass run here, as on_load() and on_store().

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

INLINE Block after_load(const Pass* pass, Block block, int x, int y) {
  FOR_EACH_PIXEL (r, i)
    block.row[r].at[i] = on_load(pass, block.row[r].at[i], pixel_coord(x, y, r, i));
  return block;
}

INLINE Block load_block(const Pass* pass, int x, int y, int border) {
  return after_load(pass, load_plane_block(pass->src, x, y, border), x, y);
}

// Averages U and V down to the plane's sampling. At an odd edge the last pixel stands alone.
INLINE Quad subsampled_row(const Pass* pass, Layout layout, const Block* block, int x, int y, int r) {
  const bool whole = pass->dst.layout.whole_blocks;
  const int width = whole ? 0x7fffffff : pass->dst.at.width;
  Quad quad = block->row[r];
  UP_TO (i, layout.halved_y ? 4 : 0, 4) {
    UNROLLED (c, 3) {
      const floatN below = whole || y + 1 < pass->dst.at.height ? block->row[1].at[i].c[c] : quad.at[i].c[c];
      quad.at[i].c[c] = 0.5f * (quad.at[i].c[c] + below);
    }
  }
  UP_TO (i, layout.halved_x ? 2 : 0, 2) {
    UNROLLED (c, 2) {
      const floatN left = quad.at[2 * i].c[c + 1];
      const floatN right = lane_columns(x + 2 * i + 1) < width ? quad.at[2 * i + 1].c[c + 1] : left;
      quad.at[2 * i].c[c + 1] = 0.5f * (left + right);
    }
  }
  return quad;
}

INLINE void store_chroma(const Pass* pass, Plane chroma, const Block* block, int x, int y) {
  const Layout layout = chroma.layout;
  UP_TO (r, 2 >> layout.halved_y, 2) {
    const Quad yuv = subsampled_row(pass, layout, block, x, y, r);
    Quad uv = yuv;
    UP_TO (i, 4 >> layout.halved_x, 4) {
      UNROLLED (c, 2)
        uv.at[i].c[c] = yuv.at[i << layout.halved_x].c[c + 1];
    }
    store_pixels(chroma, x >> layout.halved_x, (y >> layout.halved_y) + r, uv, 4 >> layout.halved_x);
  }
}

// Averages the first channel down to the sampling of `plane`, as U would be.
INLINE void store_averaged(const Pass* pass, Plane plane, Block block, int x, int y) {
  FOR_EACH_PIXEL (r, i)
    block.row[r].at[i].c[1] = block.row[r].at[i].c[0];
  store_chroma(pass, plane, &block, x, y);
}

// `kept` gets the block as it is, where a conversion was fused although other passes read its source.
// `dst_halved` gets the result's luma at half its size.
INLINE void store_block(const Pass* pass, int x, int y, Block block) {
  const Layout layout = pass->dst.layout;
#if HAS_KEPT
  UNROLLED (r, 2)
    store_quad(pass->kept, x, y + r, block.row[r]);
#endif
  FOR_EACH_PIXEL (r, i)
    block.row[r].at[i] = on_store(pass, block.row[r].at[i], pixel_coord(x, y, r, i));
  UNROLLED (r, 2) {
    const bool paired = layout.channels == 3 && layout.halved_x;
    store_quad(pass->dst, x, y + r, paired ? subsampled_row(pass, layout, &block, x, y, r) : block.row[r]);
  }
  if (pass->dst_chroma.layout.channels)
    store_chroma(pass, pass->dst_chroma, &block, x, y);
#if HAS_DST_HALVED
  store_averaged(pass, pass->dst_halved, block, x, y);
#endif
}
