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

// Visits every 4x2 block of the tile and its halo that is within `reach` of some pixel of `plane`. A CPU
// takes the whole width of the halo, so that its vectors end with the row.
#define QUADS_AROUND(reach) (LANES == 1 ? ((reach) + 3) / 4 : HALO_QUADS)
#define ROWS_AROUND(reach) (((reach) + 1) / 2 * 2)
#define VECTORS_AROUND(reach) ((TILE_WIDTH / 4 + 2 * QUADS_AROUND(reach) + LANES - 1) / LANES)
#define FOR_EACH_BLOCK_AROUND(spot, plane, reach)                                 \
  SHARE_OUT (job, (TILE_HEIGHT / 2 + ROWS_AROUND(reach)) * VECTORS_AROUND(reach)) \
  AT_SPOT(spot, job % VECTORS_AROUND(reach) * LANES - QUADS_AROUND(reach),        \
          job / VECTORS_AROUND(reach) * 2 - ROWS_AROUND(reach),                   \
          spot.x < (plane).at.width + (reach) && spot.y < (plane).at.height + (reach))
#define FOR_EACH_TILE_BLOCK(spot, plane) FOR_EACH_BLOCK_AROUND (spot, plane, HALO)

// A quad of the tile. Reading around it at constant distances leaves no addresses to compute.
typedef LOCAL float* Cursor;

INLINE Cursor moved(Cursor cursor, int quads, int rows) {
  return cursor + (rows * 4 * LOADED_QUADS + (LANES == 1 ? 4 * quads : quads));
}

INLINE Cursor cursor_at(LOCAL float* tile, Spot spot) {
  return moved(tile, spot.quad + HALO_QUADS, spot.row + HALO_ROWS);
}

// The value `dx` right of the quad's first pixel and `dy` below. On a GPU `dx` must be a constant.
INLINE floatN tile_at(Cursor cursor, int layer, int dx, int dy) {
  const int column = dx & 3;
#if LANES == 1
  const float4 four = *(LOCAL const float4*)(moved(cursor, dx >> 2, dy) + layer * LAYER_FLOATS);
  return column == 0 ? four.x : column == 1 ? four.y : column == 2 ? four.z : four.w;
#else
  Cursor same_row = cursor + (column * LOADED_QUADS + (dx >> 2));
  return *(LOCAL const loose_floatN*)(moved(same_row, 0, dy) + layer * LAYER_FLOATS);
#endif
}

// Puts `channels` channels of a block into as many layers, from `layer` on.
INLINE void set_tile_block(Cursor cursor, int layer, int channels, Block block) {
  UNROLLED (c, channels) {
    UNROLLED (r, 2) {
      LOCAL float* start = moved(cursor, 0, r) + (layer + c) * LAYER_FLOATS;
      const Pixel* at = block.row[r].at;
#if LANES == 1
      *(LOCAL float4*)start = make_float4(at[0].c[c], at[1].c[c], at[2].c[c], at[3].c[c]);
#else
      UNROLLED (i, 4)
        *(LOCAL loose_floatN*)(start + i * LOADED_QUADS) = at[i].c[c];
#endif
    }
  }
}

// Sets one value of the first layer, at any distance from the cursor.
INLINE void set_tile_value(Cursor cursor, int dx, int dy, float value) {
  moved(cursor, dx >> 2, dy)[(dx & 3) * (LANES == 1 ? 1 : LOADED_QUADS)] = value;
}

// Fills the tile from the pass's source, mirrored at the frame's edge, which keeps a mosaic's phase.
INLINE void load_tile(const Pass* pass, LOCAL float* tile) {
  FOR_EACH_TILE_BLOCK (spot, pass->src)
    set_tile_block(cursor_at(tile, spot), 0, pass->src.layout.channels,
                   load_block(pass, spot.x, spot.y, BORDER_REFLECT101));
  group_barrier();
}
