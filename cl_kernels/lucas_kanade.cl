// One step of dense Lucas-Kanade on a level of two pyramids, `from` and `to`. There is a vector for each cell
// of 2x2 pixels, and the window spans RADIUS cells each way.
//
// The step starts from `src`, which may be the coarser level's result, and takes its median. Each cell then
// states its pixels' equations, linearised at its own vector, and each window solves their weighted sum.

#include "median.h"

enum { U, V, XX, XY, YY, ROW_MEDIAN_U, ROW_MEDIAN_V };
// The right-hand sides take the place of the vectors.
enum { X_SIDE = U, Y_SIDE = V, TERMS = ROW_MEDIAN_U };

typedef struct {
  float seed_density;  // The vectors of `src` for each of ours, across.
  float pixel;         // A pixel of this level, in the units of the vectors.
  float stiffness;     // How hard a cell pulls its window towards its own vector.
  float tolerance;     // The squared residual that halves a flat cell's weight,
  float slack;         // and what each unit of squared gradient adds to it.
  float longest_step;  // 0 only takes the median.
} LucasKanadeParams;

INLINE void state_equations(const Pass* pass, Point cell, floatN u, floatN v, const LucasKanadeParams* params,
                            floatN terms[TERMS]) {
  const intN left = 2 * point_columns(cell);
  const int top = 2 * cell.y;
  const floatN whole_u = round_down(u), whole_v = round_down(v);
  floatN a[4][4], b[3][3];
  UNROLLED (r, 4) {
    UNROLLED (i, 4)
      a[r][i] = gather_nearest(pass->from, left + (i - 1), top + r - 1).c[0];
  }
  UNROLLED (r, 3) {
    UNROLLED (i, 3)
      b[r][i] = gather_nearest(pass->to, left + to_intN(whole_u) + i, top + to_intN(whole_v) + r).c[0];
  }

  floatN xx = 0.0f, xy = 0.0f, yy = 0.0f, xe = 0.0f, ye = 0.0f, ee = 0.0f;
  UNROLLED (k, 4) {
    const int r = k / 2, i = k % 2;
    floatN dx = 0.0f, dy = 0.0f;
    UNROLLED (n, 3) {
      const float scharr = n == 1 ? 10.0f / 32 : 3.0f / 32;
      dx += scharr * (a[r + n][i + 2] - a[r + n][i]);
      dy += scharr * (a[r + 2][i + n] - a[r][i + n]);
    }
    const floatN warped = blend(blend(b[r][i], b[r][i + 1], u - whole_u),
                                blend(b[r + 1][i], b[r + 1][i + 1], u - whole_u), v - whole_v);
    const floatN residual = warped - a[r + 1][i + 1];
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
    xe += dx * residual;
    ye += dy * residual;
    ee += residual * residual;
  }

  // A cell fades out as it leaves either frame.
  const floatN x = to_floatN(left) + 0.5f, y = top + 0.5f;
  const floatN room_x = smaller(x + smaller(u, 0.0f), pass->from.at.width - 1.0f - x - larger(u, 0.0f));
  const floatN room_y = smaller(y + smaller(v, 0.0f), pass->from.at.height - 1.0f - y - larger(v, 0.0f));
  const floatN weight = 0.25f * saturated(smaller(room_x, room_y) + 0.5f) * params->tolerance *
                        reciprocal(params->tolerance + 0.25f * (ee + params->slack * (xx + yy)));
  terms[XX] = weight * xx + params->stiffness;
  terms[XY] = weight * xy;
  terms[YY] = weight * yy + params->stiffness;
  terms[X_SIDE] = terms[XX] * u + terms[XY] * v - weight * xe;
  terms[Y_SIDE] = terms[XY] * u + terms[YY] * v - weight * ye;
}

INLINE void sum_window(LOCAL const float* layers, Point cell, floatN sums[TERMS]) {
  UNROLLED (t, TERMS)
    sums[t] = 0.0f;
  UNROLLED (r, 2 * RADIUS + 1) {
    UNROLLED (i, 2 * RADIUS + 1) {
      UNROLLED (t, TERMS)
        sums[t] += layer_at(layers, t, cell, i - RADIUS, r - RADIUS);
    }
  }
}

KERNEL void lucas_kanade(PASS_ARGUMENTS, LucasKanadeParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);
  FOR_EACH_POINT (cell, pass.dst, HALO) {
    const Pixel seed =
        sample_linear(pass.src, (to_floatN(point_columns(cell)) + 0.5f) * params.seed_density - 0.5f,
                      (cell.y + 0.5f) * params.seed_density - 0.5f);
    UNROLLED (c, 2)
      set_layer(layers, U + c, cell, seed.c[c] * (1.0f / params.pixel));
  }
  group_barrier();
  FOR_EACH_POINT_AROUND (cell, pass.dst, RADIUS, HALO) {
    UNROLLED (c, 2)
      set_layer(layers, ROW_MEDIAN_U + c, cell, median_of_5(layers, U + c, cell, 1, 0));
  }
  group_barrier();
  const bool solving = params.longest_step > 0.0f;
  if (solving) {
    FOR_EACH_POINT (cell, pass.dst, RADIUS) {
      floatN terms[TERMS];
      state_equations(&pass, cell, median_of_5(layers, ROW_MEDIAN_U, cell, 0, 1),
                      median_of_5(layers, ROW_MEDIAN_V, cell, 0, 1), &params, terms);
      UNROLLED (t, TERMS)
        set_layer(layers, t, cell, terms[t]);
    }
  }
  group_barrier();
  FOR_EACH_POINT (cell, pass.dst, 0) {
    Pixel vector = zero_pixel();
    UNROLLED (c, 2)
      vector.c[c] = median_of_5(layers, ROW_MEDIAN_U + c, cell, 0, 1);
    if (solving) {
      floatN s[TERMS];
      sum_window(layers, cell, s);
      // Rounding can cancel the determinant along a strong edge.
      const floatN inverse =
          reciprocal(larger(s[XX] * s[YY] - s[XY] * s[XY], params.stiffness * params.stiffness));
      const floatN x = s[X_SIDE] - s[XX] * vector.c[0] - s[XY] * vector.c[1];
      const floatN y = s[Y_SIDE] - s[XY] * vector.c[0] - s[YY] * vector.c[1];
      vector.c[0] += clamped((s[YY] * x - s[XY] * y) * inverse, -params.longest_step, params.longest_step);
      vector.c[1] += clamped((s[XX] * y - s[XY] * x) * inverse, -params.longest_step, params.longest_step);
    }
    UNROLLED (c, 2)
      vector.c[c] *= params.pixel;
    store_point(pass.dst, cell.x, cell.y, vector);
  }
}
