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
#define FOR_EACH_BLOCK_AROUND(pos, plane, reach)                                    \
  STRIDED_FOR (job, (TILE_HEIGHT / 2 + ROWS_AROUND(reach)) * VECTORS_AROUND(reach)) \
  AT_TILE_POS(pos, (uint)job % VECTORS_AROUND(reach) * LANES - QUADS_AROUND(reach), \
              (uint)job / VECTORS_AROUND(reach) * 2 - ROWS_AROUND(reach),           \
              pos.x < (plane).at.width + (reach) && pos.y < (plane).at.height + (reach))
#define FOR_EACH_TILE_BLOCK(pos, plane) FOR_EACH_BLOCK_AROUND (pos, plane, HALO)

// A quad of the tile. Reading around it at constant distances leaves no addresses to compute.
typedef LOCAL float* Cursor;

INLINE Cursor moved(Cursor cursor, int quads, int rows) {
#if LANES == 1
  // In steps of whole quads, the compiler does not lose sight of the alignment.
  return (Cursor)((LOCAL float4*)cursor + (rows * LOADED_QUADS + quads));
#else
  return cursor + (rows * 4 * LOADED_QUADS + quads);
#endif
}

INLINE Cursor cursor_at(LOCAL float* tile, TilePos pos) {
  return moved(tile, pos.quad + HALO_QUADS, pos.row + HALO_ROWS);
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
  UP_TO (c, channels, 3) {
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

#define LOADED_BLOCKS (LOADED_VECTORS * LOADED_ROWS / 2)
#define BLOCKS_FOR_EACH_ITEM ((LOADED_BLOCKS + GROUP_ITEMS - 1) / GROUP_ITEMS)

INLINE TilePos loaded_block(uint job) {
  return tile_pos(job % LOADED_VECTORS - HALO_QUADS, job / LOADED_VECTORS * 2 - HALO_ROWS);
}

// Whether the tile and its halo are clear of the frame's edges. With no tests between its loads, a GPU then
// waits for memory once.
INLINE bool tile_inside(Plane plane) {
  const TilePos first = loaded_block(0), last = loaded_block(LOADED_BLOCKS - 1);
  return LANES == 1 && BLOCKS_FOR_EACH_ITEM <= 6 && block_inside(plane, first.x, first.y) &&
         block_inside(plane, last.x, last.y + (PACK - 1) * TILE_HEIGHT);
}

// Visits the blocks of such a tile, all of whose loads can start at once.
#define FOR_EACH_INNER_BLOCK(pos)                                                                          \
  UNROLLED (turn, LANES == 1 && BLOCKS_FOR_EACH_ITEM <= 6 ? BLOCKS_FOR_EACH_ITEM : 0)                      \
    for (TilePos pos = loaded_block(item_index() + turn * GROUP_ITEMS), *once = &pos;                      \
         once &&                                                                                           \
         ((turn + 1) * GROUP_ITEMS <= LOADED_BLOCKS || item_index() + turn * GROUP_ITEMS < LOADED_BLOCKS); \
         once = 0)

INLINE void load_inner_tile(const Pass* pass, LOCAL float* tile) {
#if LANES == 1 && BLOCKS_FOR_EACH_ITEM <= 6
  Block blocks[BLOCKS_FOR_EACH_ITEM];
  UNROLLED (k, BLOCKS_FOR_EACH_ITEM) {
    const TilePos pos = loaded_block(min(item_index() + k * GROUP_ITEMS, LOADED_BLOCKS - 1));
    blocks[k] = load_inner_block(pass->src, pos.x, pos.y);
  }
  UNROLLED (k, BLOCKS_FOR_EACH_ITEM) {
    const int job = item_index() + k * GROUP_ITEMS;
    const TilePos pos = loaded_block(job);
    if ((k + 1) * GROUP_ITEMS <= LOADED_BLOCKS || job < LOADED_BLOCKS)
      set_tile_block(cursor_at(tile, pos), 0, pass->src.layout.channels,
                     after_load(pass, blocks[k], pos.x, pos.y));
  }
#endif
}

// Fills the tile from the pass's source, mirrored at the frame's edge, which keeps a mosaic's phase.
INLINE void load_tile(const Pass* pass, LOCAL float* tile) {
  if (tile_inside(pass->src)) {
    load_inner_tile(pass, tile);
  } else {
    FOR_EACH_TILE_BLOCK (pos, pass->src)
      set_tile_block(cursor_at(tile, pos), 0, pass->src.layout.channels,
                     load_block(pass, pos.x, pos.y, BORDER_REFLECT101));
  }
  group_barrier();
}
