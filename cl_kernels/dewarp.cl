// Reads each pixel from the place that a mesh gives. The filter is a tent, as wide as a pixel of the source
// or of the output, whichever is wider. So it is bilinear where nothing shrinks, and does not alias
// elsewhere.

#include "dewarp_params.h"
#include "sampling.h"

// In source pixels. Shrinking by less than the first is not worth more taps.
#define LEAST_WIDENING 1.05f
#define WIDEST_TENT 32.0f

// A block lies within one cell. Each of these is in the source, for both of its axes.
typedef struct {
  floatN first[2][2];  // Where each row starts,
  floatN step[2][2];   // and how far apart its pixels are.
  floatN width[2];     // Of the tent, from its middle.
} Footprint;

INLINE Footprint footprint_of(const Pass* pass, const DewarpParams* params, int x, int y) {
  const int last = (1 << params->cell_bits) - 1;
  // A CPU's last lanes may stick out of the frame.
  const intN column = clamped_index(lane_columns(x) >> params->cell_bits, pass->mesh.at.width - 1);
  const int row = y >> params->cell_bits;
  const floatN across = (to_floatN(lane_columns(x) & last) + 0.5f) * params->cell_share;
  const float down = ((float)(y & last) + 0.5f) * params->cell_share;
  Pixel nodes[4];
  UNROLLED (i, 4)
    nodes[i] = gather_pixel(pass->mesh, column + i % 2, (intN)(row + i / 2));

  Footprint print;
  floatN descent[2];
  UNROLLED (a, 2) {
    UNROLLED (r, 2) {
      const floatN left = blend(nodes[0].c[a], nodes[2].c[a], down + r * params->cell_share);
      const floatN right = blend(nodes[1].c[a], nodes[3].c[a], down + r * params->cell_share);
      print.first[r][a] = blend(left, right, across);
      print.step[r][a] = (right - left) * params->cell_share;
    }
    descent[a] =
        blend(nodes[2].c[a] - nodes[0].c[a], nodes[3].c[a] - nodes[1].c[a], across) * params->cell_share;
  }
  // An output pixel covers an ellipse of the source. These are the half-axes of an upright one that holds it.
  const floatN slant = magnitude(print.step[0][0] * print.step[0][1] + descent[0] * descent[1]);
  floatN outside = -1.0f;
  UNROLLED (a, 2) {
    const floatN squared = print.step[0][a] * print.step[0][a] + descent[a] * descent[a] + slant;
    print.width[a] = smaller(fast_sqrt(squared), WIDEST_TENT);
    const float half_size = 0.5f * (a ? pass->src.at.height : pass->src.at.width);
    outside = larger(outside, magnitude(print.first[0][a] - half_size) - half_size - 6.0f * print.width[a]);
  }
  UNROLLED (a, 2)
    print.width[a] = larger(outside, LEAST_WIDENING - print.width[a]) > 0.0f ? (floatN)1.0f : print.width[a];
  return print;
}

INLINE floatN source_place(const Footprint* print, int r, int i, int axis) {
  return print->first[r][axis] + (float)i * print->step[r][axis];
}

// Enough for every lane's tent. Those that need fewer give the rest no weight.
INLINE int tap_count(floatN width) {
  float widest = 1.0f;
  FOR_EACH_LANE (lane)
    widest = fmax(widest, LANE(width, lane));
  return -(int)floor(-2.0f * widest);
}

INLINE Quad widened_quad(Plane src, const Footprint* print, int r, int columns, int rows) {
  Quad sum;
  floatN start[4][2], total[4];
  intN corner[4][2];
  UNROLLED (i, 4) {
    UNROLLED (a, 2) {
      const floatN place = source_place(print, r, i, a), first = round_down(place - print->width[a]) + 1.0f;
      corner[i][a] = to_intN(first);
      start[i][a] = first - place;
    }
    sum.at[i] = zero_pixel();
    total[i] = 1e-20f;
  }
  ROLLED for (int row = 0; row < rows; ++row) {
    floatN row_weight[4];
    UNROLLED (i, 4)
      row_weight[i] = larger(print->width[1] - magnitude(start[i][1] + (float)row), 0.0f);
    ROLLED for (int column = 0; column < columns; ++column) {
      UNROLLED (i, 4) {
        const floatN weight =
            row_weight[i] * larger(print->width[0] - magnitude(start[i][0] + (float)column), 0.0f);
        const Pixel pixel = gather_in_row(undecoded(src), corner[i][0] + column, corner[i][1] + row);
        total[i] += weight;
        FOR_EACH_CHANNEL (c, src.layout)
          sum.at[i].c[c] += weight * pixel.c[c];
      }
    }
  }
  UNROLLED (i, 4) {
    FOR_EACH_CHANNEL (c, src.layout)
      sum.at[i].c[c] = decoded(src, sum.at[i].c[c] * reciprocal(total[i]));
  }
  return sum;
}

// How much of a pixel lies inside the source, along one axis.
INLINE floatN coverage(floatN place, int size, floatN sharpness) {
  return saturated_mad(smaller(place + 0.5f, (size - 0.5f) - place), sharpness, 0.5f);
}

KERNEL void dewarp(PASS_ARGUMENTS, DewarpParams params) {
  const Pass pass = OPEN_PASS;
  FOR_EACH_BLOCK (pos, pass.dst) {
    const Footprint print = footprint_of(&pass, &params, pos.x, pos.y);
    const int columns = tap_count(print.width[0]), rows = tap_count(print.width[1]);
    Block block;
    if (columns + rows == 4) {
      FOR_EACH_PIXEL (r, i)
        block.row[r].at[i] =
            sample_linear(pass.src, source_place(&print, r, i, 0), source_place(&print, r, i, 1));
    } else {
      UNROLLED (r, 2)
        block.row[r] = widened_quad(pass.src, &print, r, columns, rows);
    }
    const floatN sharpness_x = params.sharpness[0] * reciprocal(print.width[0]);
    const floatN sharpness_y = params.sharpness[1] * reciprocal(print.width[1]);
    FOR_EACH_PIXEL (r, i) {
      const floatN inside = coverage(source_place(&print, r, i, 0), pass.src.at.width, sharpness_x) *
                            coverage(source_place(&print, r, i, 1), pass.src.at.height, sharpness_y);
      FOR_EACH_CHANNEL (c, pass.src.layout)
        block.row[r].at[i].c[c] = blend(params.black, block.row[r].at[i].c[c], inside);
    }
    store_block(&pass, pos.x, pos.y, block);
  }
}
