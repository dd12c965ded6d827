#include "tests/reference/tvl1.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/reference/lucas_kanade.h"

namespace ispd::reference {
namespace {

constexpr double kTheta = 0.3;
constexpr double kTau = 0.25;
constexpr double kFlatness = 0.001;

double catmullRom(const Raster& raster, double x, double y) {
  const auto weight = [](double d) {
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
  };
  double sum = 0;
  for (int i = 0; i < 16; ++i) {
    const int column = static_cast<int>(std::floor(x)) - 1 + i % 4;
    const int row = static_cast<int>(std::floor(y)) - 1 + i / 4;
    sum += weight(std::abs(column - x)) * weight(std::abs(row - y)) *
           raster.at(column, row, 0, Border::Replicate);
  }
  return sum;
}

/// The median of five across, and then of five down.
Raster separableMedian(const Raster& raster) {
  const auto along = [](const Raster& source, int dx, int dy) {
    return source.like([&](int x, int y, int c) {
      std::array<double, 5> values{};
      for (int i = -2; i <= 2; ++i)
        values[i + 2] = source.at(x + i * dx, y + i * dy, c, Border::Replicate);
      std::sort(values.begin(), values.end());
      return values[2];
    });
  };
  return along(along(raster, 1, 0), 0, 1);
}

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
      from.like([&](int x, int y, int) { return catmullRom(to, x + flow(x, y, 0), y + flow(x, y, 1)); });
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

Raster coarseToFine(const Raster& from, const Raster& to, const Tvl1& settings) {
  const bool coarsest = (std::min(from.width, from.height) + 1) / 2 < 8;
  const Raster coarser =
      coarsest ? Raster{1, 1, 2, {0, 0}} : coarseToFine(halved(from), halved(to), settings);
  const Raster seed = Raster::of(from.width, from.height, 2, [&](int x, int y, int c) {
    return 2 * bilinear(coarser, (x - 0.5) / 2, (y - 0.5) / 2, c);
  });
  return solveLevel(from, to, seed, settings);
}

}  // namespace

Raster tvl1Flow(Raster from, Raster to, const Tvl1& settings) {
  const Raster shape = Raster::of(from.width, from.height, 2, [](int, int, int) { return 0; });
  for (int level = 0; level < settings.finestLevel; ++level) {
    from = halved(from);
    to = halved(to);
  }
  const Raster flow = separableMedian(coarseToFine(from, to, settings));
  const double pixel = 1 << settings.finestLevel;
  return shape.like([&](int x, int y, int c) {
    return pixel * bilinear(flow, (x + 0.5) / pixel - 0.5, (y + 0.5) / pixel - 0.5, c);
  });
}

}  // namespace ispd::reference
