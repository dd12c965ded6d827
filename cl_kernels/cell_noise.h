// The noise in a cell of 8x8 pixels, with as little of its texture as can be.

typedef struct {
  floatN structure;  // The variance by what ranks the cell,
  floatN energy;     // and by what measures it.
  floatN level;      // The level whose noise that is.
} Detail;

// Haar transforms. For white noise their three details are independent, so cells
// can be ranked by two of them, `structure`, without biasing the third, `energy`, which texture reaches last.
INLINE Detail plane_detail(floatN cell[8][8], floatN level) {
  floatN structure = 0.0f, energy = 0.0f;
  UNROLLED (y, 8) {
    UNROLLED (x, 8) {
      if ((x | y) & 1)
        continue;
      const floatN a = cell[y][x], b = cell[y][x + 1], c = cell[y + 1][x], d = cell[y + 1][x + 1];
      const floatN across = a - b + c - d, down = a + b - c - d, diagonal = a - b - c + d;
      structure += (across * across + down * down) * (1.0f / 128);
      energy += diagonal * diagonal * (1.0f / 64);
    }
  }
  const Detail detail = {structure, energy, level};
  return detail;
}

#define FIRST_FREQUENCY 3
#define FREQUENCIES (8 - FIRST_FREQUENCY)

// The weight of sample `i` in the orthonormal DCT's frequency `k`, which is above 0.
INLINE float dct_weight(int k, int i) {
  const float cosines[9] = {0.5f,      0.490393f, 0.461940f, 0.415735f, 0.353553f,
                            0.277785f, 0.191342f, 0.097545f, 0.0f};
  const int angle = k * (2 * i + 1) % 32, folded = angle > 16 ? 32 - angle : angle;
  return folded > 8 ? -cosines[16 - folded] : cosines[folded];
}

// Texture is mostly brightness. Once the four places of the 2x2 have been brought to one mean, it no longer
// folds into the finest frequencies, where a lens leaves little of it. Those are split into two sets of DCT
// coefficients, which are independent for white noise: one ranks the cell, and the other measures it.
INLINE Detail mosaic_detail(floatN cell[8][8], float black) {
  floatN means[4] = {0.0f, 0.0f, 0.0f, 0.0f}, scatter = 0.0f;
  UNROLLED (i, 64)
    means[i / 8 % 2 * 2 + i % 2] += cell[i / 8][i % 8] * (1.0f / 16);
  UNROLLED (i, 16)
    scatter += magnitude(cell[i / 2][i % 2] - cell[i / 2][i % 2 + 2]) * (1.0f / 16);

  // Near black the means are mostly noise, and the gains go to 1.
  floatN gains[4], squares = 0.0f, level = 0.0f;
  const floatN margin = 0.5f * scatter + 1e-7f;
  UNROLLED (phase, 4) {
    gains[phase] = reciprocal(larger(means[phase] - black, 0.0f) + margin);
    squares += gains[phase] * gains[phase];
    level += gains[phase] * gains[phase] * means[phase];
  }

  floatN rows[8][FREQUENCIES];
  UNROLLED_ON_GPU (y, 8) {
    UNROLLED (u, FREQUENCIES) {
      rows[y][u] = 0.0f;
      UNROLLED (x, 8)
        rows[y][u] += dct_weight(FIRST_FREQUENCY + u, x) *
                      (gains[y % 2 * 2 + x % 2] * (cell[y][x] - means[y % 2 * 2 + x % 2]));
    }
  }
  // 1 ranks and 2 measures. The last coefficient lost its noise along with the means.
  // An array of chars would crash Rusticl 22's compiler.
  const int sets[FREQUENCIES][FREQUENCIES] = {
      {0, 1, 1, 1, 1}, {1, 1, 1, 2, 2}, {1, 1, 2, 2, 1}, {1, 2, 2, 2, 1}, {1, 2, 1, 1, 0}};
  floatN sums[3] = {0.0f, 0.0f, 0.0f};
  UNROLLED (v, FREQUENCIES) {
    UNROLLED (u, FREQUENCIES) {
      floatN coefficient = 0.0f;
      UNROLLED (y, 8)
        coefficient += dct_weight(FIRST_FREQUENCY + v, y) * rows[y][u];
      sums[sets[v][u]] += coefficient * coefficient;
    }
  }
  const Detail detail = {sums[1] * (4.0f / 15) / squares, sums[2] * (4.0f / 8) / squares, level / squares};
  return detail;
}
