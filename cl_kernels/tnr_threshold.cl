// Blends a plane with its `history` by a fixed gain, which rises to 1 as the difference grows.

#include "denoise_params.h"
#include "history.h"

KERNEL void tnr_threshold(PASS_ARGUMENTS, TnrThresholdParams params) {
  const Pass pass = OPEN_PASS;
  const int channels = pass.src.layout.channels;
  FOR_EACH_BLOCK (pos, pass.dst) {
    const Block current = load_block(&pass, pos.x, pos.y, BORDER_REPLICATE);
    Block block = load_history(&pass, &params.history, pos.x, pos.y,
                               block_motion(&pass, &params.history, pos.x, pos.y), BORDER_REPLICATE);
    FOR_EACH_CHANNEL (c, pass.src.layout) {
      floatN change[2][4];
      FOR_EACH_PIXEL (r, i)
        change[r][i] = current.row[r].at[i].c[c] - block.row[r].at[i].c[c];
      FOR_EACH_PIXEL (r, i) {
        // Luma is judged by its 2x2, and U and V each by themselves.
        const int left = i & ~1;
        const floatN difference = channels == 2
                                      ? magnitude(change[r][i])
                                      : 0.25f * (magnitude(change[0][left]) + magnitude(change[0][left + 1]) +
                                                 magnitude(change[1][left]) + magnitude(change[1][left + 1]));
        const floatN gain =
            smaller(params.gain + larger(difference - params.threshold, 0.0f) * params.ramp, 1.0f);
        block.row[r].at[i].c[c] += gain * change[r][i];
      }
    }
#if HAS_HALVED
    store_averaged(&pass, pass.halved, block, pos.x, pos.y);
#endif
    store_block(&pass, pos.x, pos.y, block);
  }
}
