#include "tests/reference/tracking.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/lucas_kanade.h"

namespace ispd::reference {
namespace {

double levelAt(const Raster& picture, double x, double y) {
  return bilinear(picture, x, y) / kLevel;
}

bool holds(const Raster& picture, double x, double y) {
  return x >= -0.5 && y >= -0.5 && x <= picture.width - 0.5 && y <= picture.height - 0.5;
}

template <typename Visit>
void overWindow(int window, Visit visit) {
  for (int j = -window / 2; j <= window / 2; ++j) {
    for (int i = -window / 2; i <= window / 2; ++i)
      visit(i, j);
  }
}

Place scharr(const Raster& picture, double x, double y) {
  Place gradient;
  overWindow(3, [&](int i, int j) {
    gradient.x += i * (j == 0 ? 10 : 3) * levelAt(picture, x + i, y + j) / 32;
    gradient.y += j * (i == 0 ? 10 : 3) * levelAt(picture, x + i, y + j) / 32;
  });
  return gradient;
}

/// Weighted sums of a gradient's products.
struct Structure {
  double xx = 0;
  double xy = 0;
  double yy = 0;
  double weights = 0;

  void add(Place gradient, double weight) {
    xx += weight * gradient.x * gradient.x;
    xy += weight * gradient.x * gradient.y;
    yy += weight * gradient.y * gradient.y;
    weights += weight;
  }
  double determinant() const { return xx * yy - xy * xy; }
  double meanSmallerEigenvalue() const { return (xx + yy - std::hypot(xx - yy, 2 * xy)) / 2 / weights; }
};

/// Improves `motion`, which is in this level's pixels, and returns whether that was possible.
bool refine(const Raster& from, const Raster& to, Place at, Place& motion, Tracking settings) {
  constexpr double kTolerance = 6;
  const double sigma = settings.window / 3.0;
  const auto nearness = [&](int i, int j) {
    return holds(from, at.x + i, at.y + j) ? std::exp(-(i * i + j * j) / (2 * sigma * sigma)) : 0;
  };
  Structure texture;
  overWindow(settings.window,
             [&](int i, int j) { texture.add(scharr(from, at.x + i, at.y + j), nearness(i, j)); });
  if (texture.meanSmallerEigenvalue() < settings.leastEigenvalue)
    return false;

  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    Structure g;
    Place b;
    overWindow(settings.window, [&](int i, int j) {
      const double x = at.x + i;
      const double y = at.y + j;
      if (!holds(to, x + motion.x, y + motion.y))
        return;
      const double difference = levelAt(from, x, y) - levelAt(to, x + motion.x, y + motion.y);
      const double weight = nearness(i, j) / std::hypot(difference, kTolerance);
      const Place gradient = scharr(from, x, y);
      g.add(gradient, weight);
      b = {b.x + weight * difference * gradient.x, b.y + weight * difference * gradient.y};
    });
    if (g.determinant() <= 1e-5 * std::pow(g.xx + g.yy, 2))
      return false;
    const double radius = (settings.window - 1) / 2.0;
    const Place step{std::clamp((g.yy * b.x - g.xy * b.y) / g.determinant(), -radius, radius),
                     std::clamp((g.xx * b.y - g.xy * b.x) / g.determinant(), -radius, radius)};
    motion = {motion.x + step.x, motion.y + step.y};
    if (std::hypot(step.x, step.y) <= 0.005)
      break;
  }
  return true;
}

}  // namespace

Raster flowField(const Raster& vectors, double side, const Raster& from, const Raster& to, int window) {
  const auto motion = [&](int x, int y, int c) {
    return bilinear(vectors, (x + 0.5) / side - 0.5, (y + 0.5) / side - 0.5, c);
  };
  const Raster residual = from.like([&](int x, int y, int) {
    return std::abs(levelAt(to, x + motion(x, y, 0), y + motion(x, y, 1)) - levelAt(from, x, y));
  });
  return Raster::of(from.width, from.height, 3, [&](int x, int y, int c) {
    if (c < 2)
      return motion(x, y, c);
    double sum = 0;
    overWindow(window, [&](int i, int j) { sum += residual.at(x + i, y + j, 0, Border::Replicate); });
    return sum / (window * window);
  });
}

std::vector<Place> corners(const Raster& picture, int cell, double least) {
  constexpr int kMargin = 3;
  const Raster strength = picture.like([&](int x, int y, int) {
    if (std::min({x, y, picture.width - 1 - x, picture.height - 1 - y}) < kMargin)
      return 0.0;
    Structure structure;
    overWindow(5, [&](int i, int j) { structure.add(scharr(picture, x + i, y + j), 1); });
    return structure.meanSmallerEigenvalue();
  });
  const auto at = [&](int x, int y) { return strength.at(x, y, 0, Border::Constant); };
  std::vector<Place> picked;
  for (int top = 0; top < picture.height; top += cell) {
    for (int left = 0; left < picture.width; left += cell) {
      int x = left;
      int y = top;
      for (int k = 0; k < cell * cell; ++k) {
        if (at(left + k % cell, top + k / cell) > at(x, y)) {
          x = left + k % cell;
          y = top + k / cell;
        }
      }
      bool alone = true;
      overWindow(cell / 4 * 2 + 1, [&](int i, int j) { alone = alone && at(x + i, y + j) <= at(x, y); });
      if (alone && at(x, y) >= least)
        picked.push_back({double(x), double(y)});
    }
  }
  return picked;
}

Tracked track(const std::vector<Raster>& from, const std::vector<Raster>& to, Place start,
              Tracking settings) {
  Tracked result;
  if (!holds(from[0], start.x, start.y))
    return result;
  Place& motion = result.motion;
  for (size_t level = from.size(); level-- > 0;) {
    const double pixel = std::exp2(level);
    motion = {2 * motion.x, 2 * motion.y};
    const Place at{(start.x + 0.5) / pixel - 0.5, (start.y + 0.5) / pixel - 0.5};
    result.found = refine(from[level], to[level], at, motion, settings);
  }
  const Place end{start.x + motion.x, start.y + motion.y};
  result.found = result.found && holds(to[0], end.x, end.y);
  overWindow(settings.window, [&](int i, int j) {
    result.residual +=
        std::abs(levelAt(to[0], end.x + i, end.y + j) - levelAt(from[0], start.x + i, start.y + j));
  });
  result.residual /= settings.window * settings.window;
  return result;
}

}  // namespace ispd::reference
