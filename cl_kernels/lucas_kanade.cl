// STEPS steps of dense Lucas-Kanade on a level of two pyramids, `from` and `to`. There is a vector for each
// cell of 2x2 pixels, and the window spans RADIUS cells each way.
//
// The first step starts from `src`, which may be the coarser level's result. Each cell states its pixels'
// equations, linearised at its own vector, each window solves their weighted sum, and a median follows. A
// step uses up REACH cells of the halo, so tiles give exactly what the whole frame would.

#include "cell_match.h"
#include "flow_marks.h"
#include "median.h"
#include "motion_params.h"

#define REACH (HALO / STEPS)

enum { XX, XY, YY, X_SIDE, Y_SIDE, TERMS };
// There is a layer for each term and each of their row sums. The vectors take their places in turn.
enum { ROW_SUMS = TERMS, SOLUTIONS = 0, ROW_MEDIANS = ROW_SUMS };

// Whether any lane is inside.
INLINE bool touches_frame(Plane plane, Point point) {
  return point.x > -LANES && point.x < plane.at.width && point.y >= 0 && point.y < plane.at.height;
}

INLINE floatN zero_outside(Plane plane, Point point, floatN value) {
  const intN x = point_columns(point);
  const int width = point.y >= 0 && point.y < plane.at.height ? plane.at.width : 0;
  return x >= 0 && x < width ? value : (floatN)0.0f;
}

INLINE Pixel seed_vector(Plane seeds, Point cell, const LucasKanadeParams* params) {
  const float density = params->seed_density;
  Pixel seed = density == 1.0f
                   ? load_point(seeds, cell.x, cell.y)
                   : sample_linear(seeds, (to_floatN(point_columns(cell)) + 0.5f) * density - 0.5f,
                                   (cell.y + 0.5f) * density - 0.5f);
  UNROLLED (c, 2)
    seed.c[c] *= reciprocal(params->pixel);
  return seed;
}

INLINE Pixel median_vector(LOCAL const float* layers, Point cell) {
  Pixel vector = zero_pixel();
  UNROLLED (c, 2)
    vector.c[c] = median_of_5(layers, ROW_MEDIANS + c, cell, 0, 1);
  return vector;
}

// A cell's pixels and those around it.
INLINE void load_neighbourhood(Plane plane, Point cell, floatN pixels[4][4]) {
#if LANES > 1
  if (plane.layout.packing == PACKING_WORD && plane.layout.step == 1 && cell.x > 0 &&
      2 * (cell.x + LANES) < plane.at.width) {
    UNROLLED (k, 8) {
      const int y = min(max(2 * cell.y + k / 2 - 1, 0), plane.at.height - 1);
      const uintN pair = *(GLOBAL const loose_uintN*)point_address(plane, 0, 2 * (cell.x + k % 2) - 1, y);
      pixels[k / 2][k % 2 * 2] = decode(plane, pair & 0xffffu);
      pixels[k / 2][k % 2 * 2 + 1] = decode(plane, pair >> 16);
    }
    return;
  }
#endif
  UNROLLED (r, 4) {
    UNROLLED (i, 4)
      pixels[r][i] = gather_in_row(plane, 2 * point_columns(cell) + (i - 1), 2 * cell.y + r - 1).c[0];
  }
}

// The usual form, with the gradients of `from`, for two pictures that are equally noisy.
INLINE CellMatch match_frames(const Pass* pass, Point cell, floatN u, floatN v) {
  const floatN whole_u = round_down(u), whole_v = round_down(v);
  floatN a[4][4];
  Pixel b[3][4];
  load_neighbourhood(pass->from, cell, a);
  gather_window(pass->to, 2 * point_columns(cell) + to_intN(whole_u), 2 * cell.y + to_intN(whole_v), 3, 3, b);
  CellMatch match;
  UNROLLED (k, 4) {
    const int r = k / 2, i = k % 2;
    match.dx[k] = scharr(a[r][i + 2] - a[r][i], a[r + 1][i + 2] - a[r + 1][i], a[r + 2][i + 2] - a[r + 2][i]);
    match.dy[k] = scharr(a[r + 2][i] - a[r][i], a[r + 2][i + 1] - a[r][i + 1], a[r + 2][i + 2] - a[r][i + 2]);
    const floatN warped = blend(blend(b[r][i].c[0], b[r][i + 1].c[0], u - whole_u),
                                blend(b[r + 1][i].c[0], b[r + 1][i + 1].c[0], u - whole_u), v - whole_v);
    match.residual[k] = warped - a[r + 1][i + 1];
  }
  return match;
}

INLINE void state_equations(const Pass* pass, Point cell, Pixel vector, const LucasKanadeParams* params,
                            floatN terms[TERMS]) {
  const intN left = 2 * point_columns(cell);
  const int top = 2 * cell.y;
  const floatN u = vector.c[0], v = vector.c[1];
#if TO_HISTORY
  const CellMatch match = match_cell(pass, cell, u, v, params->to_scale, params->to_offset);
#else
  const CellMatch match = match_frames(pass, cell, u, v);
#endif
  floatN xx = 0.0f, xy = 0.0f, yy = 0.0f, xe = 0.0f, ye = 0.0f, ee = 0.0f;
  UNROLLED (k, 4) {
    const floatN dx = match.dx[k], dy = match.dy[k], residual = match.residual[k];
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
  const floatN weight = saturated(smaller(room_x, room_y) + 0.5f) * params->tolerance *
                        reciprocal(4.0f * params->tolerance + ee + xx + yy);
  const floatN stiffness = params->stiffness + params->damping * weight * ee;
  terms[XX] = weight * xx + stiffness;
  terms[XY] = weight * xy;
  terms[YY] = weight * yy + stiffness;
  terms[X_SIDE] = terms[XX] * u + terms[XY] * v - params->step_scale * weight * xe;
  terms[Y_SIDE] = terms[XY] * u + terms[YY] * v - params->step_scale * weight * ye;
}

INLINE void solve_window(LOCAL float* layers, Point cell, float stiffness) {
  floatN s[TERMS];
  UNROLLED (t, TERMS)
    s[t] = line_sum(layers, ROW_SUMS + t, cell, RADIUS, 0, 1);
  // Rounding can cancel the determinant along a strong edge, and a window outside the frame has none.
  const floatN inverse = reciprocal(larger(s[XX] * s[YY] - s[XY] * s[XY], stiffness * stiffness));
  set_layer(layers, SOLUTIONS, cell, (s[YY] * s[X_SIDE] - s[XY] * s[Y_SIDE]) * inverse);
  set_layer(layers, SOLUTIONS + 1, cell, (s[XX] * s[Y_SIDE] - s[XY] * s[X_SIDE]) * inverse);
}

KERNEL void lucas_kanade(PASS_ARGUMENTS, LucasKanadeParams params) {
  const Pass pass = OPEN_PASS;
  DECLARE_LAYERS(layers);
  LOCAL_ARRAY int votes;
#if HAS_FINE_FROM
  watch_for_change(&pass, layers, &params);
#endif
  if (cleared_as_still(&pass, layers, &votes))
    return;
  UNROLLED_ON_GPU (step, STEPS) {
    const int halo = HALO - step * REACH;
    FOR_EACH_POINT (cell, pass.dst, halo) {
      floatN terms[TERMS] = {0.0f};
      if (touches_frame(pass.dst, cell)) {
        state_equations(&pass, cell,
                        step == 0 ? seed_vector(pass.src, cell, &params) : median_vector(layers, cell),
                        &params, terms);
      }
      UNROLLED (t, TERMS)
        set_layer(layers, t, cell, zero_outside(pass.dst, cell, terms[t]));
    }
    group_barrier();
    FOR_EACH_POINT_AROUND (cell, pass.dst, halo - RADIUS, halo) {
      UNROLLED (t, TERMS)
        set_layer(layers, ROW_SUMS + t, cell, line_sum(layers, t, cell, RADIUS, 1, 0));
    }
    group_barrier();
    FOR_EACH_POINT (cell, pass.dst, halo - RADIUS)
      solve_window(layers, cell, params.stiffness);
    group_barrier();
    FOR_EACH_POINT_AROUND (cell, pass.dst, halo - REACH, halo - RADIUS) {
      UNROLLED (c, 2)
        set_layer(layers, ROW_MEDIANS + c, cell, median_of_5(layers, SOLUTIONS + c, cell, 1, 0));
    }
    group_barrier();
  }
  FOR_EACH_POINT (cell, pass.dst, 0) {
    Pixel vector = median_vector(layers, cell);
    UNROLLED (c, 2)
      vector.c[c] *= params.pixel * mark_of(&pass, layers, cell);
    store_point(pass.dst, cell.x, cell.y, vector);
  }
}
