// Holds a work-group's tile, and HALO pixels around it, in local memory. Borders and formats are dealt with
// once, on the way in. On a CPU each row is sorted by column within the quad, which puts the same neighbour
// of all lanes side by side.

#define HALO_QUADS ((HALO + 3) / 4)
#define HALO_ROWS ((HALO + 1) / 2 * 2)
#define LOADED_VECTORS ((TILE_WIDTH / 4 + 2 * HALO_QUADS + LANES - 1) / LANES)
#define LOADED_QUADS (LOADED_VECTORS * LANES)
#define LOADED_ROWS (TILE_HEIGHT + 2 * HALO_ROWS)
#define LAYER_FLOATS (4 * LOADED_QUADS * LOADED_ROWS)

#define DECLARE_TILE(tile) LOCAL_ARRAY float tile[TILE_LAYERS * LAYER_FLOATS]

// Visits every 4x2 block of the tile and its halo that some pixel of `plane` can see.
#define FOR_EACH_TILE_BLOCK(spot, plane)                                                         \
  SHARE_OUT (job, LOADED_ROWS / 2 * LOADED_VECTORS)                                              \
  AT_SPOT(spot, job % LOADED_VECTORS * LANES - HALO_QUADS, job / LOADED_VECTORS * 2 - HALO_ROWS, \
          spot.x < (plane).at.width + HALO && spot.y < (plane).at.height + HALO)

INLINE int tile_row_start(int layer, int row) {
  return layer * LAYER_FLOATS + (row + HALO_ROWS) * 4 * LOADED_QUADS;
}

// The value `dx` pixels right of a quad's first. On a GPU `dx` must be a constant.
INLINE floatN tile_at(LOCAL const float* tile, int layer, int row, int quad, int dx) {
  LOCAL const float* start = tile + tile_row_start(layer, row);
  const int index = quad + HALO_QUADS + (dx >> 2), column = dx & 3;
#if LANES == 1
  const float4 four = ((LOCAL const float4*)start)[index];
  return column == 0 ? four.x : column == 1 ? four.y : column == 2 ? four.z : four.w;
#else
  return *(LOCAL const loose_floatN*)(start + column * LOADED_QUADS + index);
#endif
}

// Puts `channels` channels of a block into as many layers, from `layer` on.
INLINE void set_tile_block(LOCAL float* tile, int layer, int channels, Spot spot, Block block) {
  UNROLLED (c, channels) {
    UNROLLED (r, 2) {
      LOCAL float* start = tile + tile_row_start(layer + c, spot.row + r);
      const Pixel* at = block.row[r].at;
#if LANES == 1
      ((LOCAL float4*)start)[spot.quad + HALO_QUADS] =
          make_float4(at[0].c[c], at[1].c[c], at[2].c[c], at[3].c[c]);
#else
      UNROLLED (i, 4)
        *(LOCAL loose_floatN*)(start + i * LOADED_QUADS + spot.quad + HALO_QUADS) = at[i].c[c];
#endif
    }
  }
}

// Fills the tile from the pass's source, mirrored at the frame's edge, which keeps a mosaic's phase.
INLINE void load_tile(const Pass* pass, LOCAL float* tile) {
  FOR_EACH_TILE_BLOCK (spot, pass->src)
    set_tile_block(tile, 0, pass->src.layout.channels, spot,
                   load_block(pass, spot.x, spot.y, BORDER_REFLECT101));
  group_barrier();
}
