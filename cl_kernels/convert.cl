// The pass with no work of its own: it changes the format, and carries pixel functions that have no
// neighbour to fuse into.

// The longest chains of functions would otherwise take 96 registers, and run no faster.
#undef RESIDENT_ITEMS
#define RESIDENT_ITEMS 896

KERNEL void convert(PASS_ARGUMENTS) {
  const Pass pass = OPEN_PASS;
  FOR_EACH_BLOCK (pos, pass.dst)
    store_block(&pass, pos.x, pos.y, load_block(&pass, pos.x, pos.y, BORDER_REPLICATE));
}
