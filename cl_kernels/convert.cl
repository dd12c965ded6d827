// The pass with no work of its own: it changes the format, and carries pixel functions that have no
// neighbour to fuse into. It alone joins a luma plane with its chroma.

// The longest chains of functions would otherwise take 96 registers, and run no faster.
#undef RESIDENT_ITEMS
#define RESIDENT_ITEMS 896

INLINE Quad chroma_row(Plane chroma, bool smooth, int x, int y) {
  if (!chroma.layout.halved_x)
    return load_quad(chroma, x, y);
  const intN first = lane_columns(x) >> 1;
  const Quad pair = load_pair(chroma, x >> 1, y);
  Quad quad;
  UNROLLED (i, 4) {
    quad.at[i] = pair.at[i / 2];
    if (smooth) {
      const Pixel beside = i % 3 ? pair.at[1 - i / 2] : gather_nearest(chroma, first + (i - 1), y);
      quad.at[i] = blend_pixels(quad.at[i], beside, 0.25f);
    }
  }
  return quad;
}

// Chroma sits at the centre of its pixels. It is interpolated unless the store would average it again.
INLINE void add_chroma(const Pass* pass, int x, int y, Block* block) {
  const Plane chroma = pass->src_chroma;
  const bool smooth_x = !pass->dst.layout.halved_x && !pass->dst_chroma.layout.halved_x;
  const bool smooth_y = chroma.layout.halved_y && !pass->dst_chroma.layout.halved_y;
  UNROLLED (r, 2) {
    const int row = chroma.layout.halved_y ? y >> 1 : y + r;
    const Quad near = chroma_row(chroma, smooth_x, x, row);
    const Quad far = smooth_y ? chroma_row(chroma, smooth_x, x, row + 2 * r - 1) : near;
    UNROLLED (i, 4) {
      UNROLLED (c, 2)
        block->row[r].at[i].c[c + 1] =
            smooth_y ? blend(near.at[i].c[c], far.at[i].c[c], 0.25f) : near.at[i].c[c];
    }
  }
}

KERNEL void convert(PASS_ARGUMENTS) {
  const Pass pass = OPEN_PASS;
  FOR_EACH_BLOCK (pos, pass.dst) {
    Block block = load_block(&pass, pos.x, pos.y, BORDER_REPLICATE);
    if (pass.src_chroma.layout.channels)
      add_chroma(&pass, pos.x, pos.y, &block);
    store_block(&pass, pos.x, pos.y, block);
  }
}
