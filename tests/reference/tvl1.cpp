#include "tests/reference/tvl1.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/reference/sampling.h"

namespace ispd::reference {
namespace {

constexpr double kTheta = 0.3;
constexpr double kTau = 0.25;
constexpr double kFlatness = 0.001;

/// By forward differences, which are zero at the frame's edge.
std::array<double, 2> gradient(const Raster& field, int x, int y, int c) {
  return {field.at(x + 1, y, c, Border::Replicate) - field(x, y, c),
          field.at(x, y + 1, c, Border::Replicate) - field(x, y, c)};
}

double divergence(const Raster& dual, int x, int y) {
  return dual(x, y, 0) - dual.at(x - 1, y, 0, Border::Constant) + dual(x, y, 1) -
         dual.at(x, y - 1, 1, Border::Constant);
}

/// The slopes across and down, and the difference of the frames, in 8-bit levels.
Raster linearise(const Raster& from, const Raster& to, const Raster& flow) {
  const Raster warped =
      from.like([&](int x, int y, int) { return sampleCubic(to, x + flow(x, y, 0), y + flow(x, y, 1)); });
  const Raster mean = from.like([&](int x, int y, int) { return (from(x, y) + warped(x, y)) / 2; });
  return Raster::of(from.width, from.height, 3, [&](int x, int y, int c) {
    const auto along = [&](int i) {
      return mean.at(x + i * (c == 0), y + i * (c == 1), 0, Border::Replicate);
    };
    const double term =
        c == 2 ? warped(x, y) - from(x, y) : (along(-2) - 8 * along(-1) + 8 * along(1) - along(2)) / 12;
    const double toX = x + flow(x, y, 0);
    const double toY = y + flow(x, y, 1);
    const double outside = std::max({0.0, -toX, -toY, toX - (to.width - 1), toY - (to.height - 1)});
    return std::max(1 - outside, 0.0) * term / kLevel;
  });
}

/// The paper's thresholding step.
Raster fitData(const Raster& flow, const Raster& start, const Raster& terms, double reach) {
  return flow.like([&](int x, int y, int c) {
    const double residual = terms(x, y, 2) + terms(x, y, 0) * (flow(x, y, 0) - start(x, y, 0)) +
                            terms(x, y, 1) * (flow(x, y, 1) - start(x, y, 1));
    const double steepness = std::pow(terms(x, y, 0), 2) + std::pow(terms(x, y, 1), 2) + kFlatness;
    if (residual < -reach * steepness)
      return flow(x, y, c) + reach * terms(x, y, c);
    if (residual > reach * steepness)
      return flow(x, y, c) - reach * terms(x, y, c);
    return flow(x, y, c) - residual * terms(x, y, c) / steepness;
  });
}

Raster solveLevel(const Raster& from, const Raster& to, Raster flow, const Tvl1& settings) {
  std::array duals{flow.filled(0), flow.filled(0)};
  for (int warp = 0; warp < settings.warps; ++warp) {
    flow = separableMedian(flow);
    const Raster start = flow;
    const Raster terms = linearise(from, to, start);
    for (int iteration = 0; iteration < settings.iterations; ++iteration) {
      const Raster fitted = fitData(flow, start, terms, kTheta / settings.smoothness);
      flow = flow.like(
          [&](int x, int y, int c) { return fitted(x, y, c) + kTheta * divergence(duals[c], x, y); });
      for (int c = 0; c < 2; ++c) {
        duals[c] = flow.like([&](int x, int y, int axis) {
          const std::array<double, 2> slope = gradient(flow, x, y, c);
          return (duals[c](x, y, axis) + kTau / kTheta * slope[axis]) /
                 (1 + kTau / kTheta * std::hypot(slope[0], slope[1]));
        });
      }
    }
  }
  return flow;
}

}  // namespace

Raster tvl1Flow(const std::vector<Raster>& from, const std::vector<Raster>& to, const Tvl1& settings) {
  Raster flow{1, 1, 2, {0, 0}};
  for (size_t level = from.size(); level-- > 0;) {
    const Raster seed = Raster::of(from[level].width, from[level].height, 2, [&](int x, int y, int c) {
      return 2 * sampleLinear(flow, (x - 0.5) / 2, (y - 0.5) / 2, c);
    });
    flow = solveLevel(from[level], to[level], seed, settings);
  }
  return separableMedian(flow);
}

}  // namespace ispd::reference
