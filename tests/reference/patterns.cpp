#include "tests/reference/patterns.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/raw.h"

namespace ispd::reference {
namespace {

constexpr int kRunPixels = 64;
constexpr double kNearWhite = 0.97;

double squared(double x) {
  return x * x;
}

struct Mean {
  double weight = 0;
  double sum = 0;

  void add(double by, double value) {
    weight += by;
    sum += by * value;
  }
};

/// How much higher a row lies than the one two above it.
struct RowStep {
  double value = 0;
  double noise = 1;
  double scene = 0;
  /// Its running mean over the earlier frames.
  double earlier = 0;
};

struct Frame {
  const Raster& raw;
  std::string_view order;
  double shot;
  double read;

  double at(int x, int y) const { return raw.at(x, y, 0, Border::Reflect101); }
  double noise(double level) const { return shot * std::max(level, 0.0) + read; }

  /// The first columns of the runs in which rows are sampled.
  std::vector<int> runs() const {
    const int count = std::clamp(raw.width / kRunPixels, 1, 8);
    const int spare = std::max(raw.width - count * kRunPixels, 0) / 4;
    std::vector<int> starts(count);
    for (int run = 0; run < count; ++run)
      starts[run] = run * kRunPixels + 4 * ((2 * run + 1) * spare / (2 * count));
    return starts;
  }
};

/// From row y to row y + 2.
RowStep stepOf(const Frame& frame, int y) {
  if (y < 0 || y + 2 >= frame.raw.height)
    return {};
  std::vector<Mean> runs;
  Mean all{1, 0};
  for (const int start : frame.runs()) {
    Mean& run = runs.emplace_back();
    for (int x = start; x < start + kRunPixels; x += 4) {
      const auto a = [&](int i) { return frame.at(x + i, y); };
      const auto b = [&](int i) { return frame.at(x + i, y + 2); };
      const auto rise = [&](int i) { return b(i) - a(i); };
      const double step = (rise(0) + rise(1) + rise(2) + rise(3)) / 4;
      const double noise = frame.noise((a(0) + a(1) + a(2) + a(3)) / 4 + step / 2);
      const double texture = squared(a(0) - a(2)) + squared(a(1) - a(3)) + squared(b(0) - b(2)) +
                             squared(b(1) - b(3)) + squared(rise(0) - rise(1) + rise(2) - rise(3));
      if (std::max({a(0), a(1), a(2), a(3), b(0), b(1), b(2), b(3)}) < kNearWhite &&
          squared(step) < 36 * noise)
        run.add(1 / (noise / 2 + 4 * std::max(texture / 8 - 2.5 * noise, 0.0)), step);
    }
    all = {all.weight + run.weight, all.sum + run.sum};
  }
  const double mean = all.sum / all.weight;
  double scatter = 0;
  for (const Mean& run : runs)
    scatter += squared(run.sum - mean * run.weight) / std::max(run.weight, 1.0);
  scatter /= std::max(static_cast<double>(runs.size()) - 1, 1.0);
  return {mean, 1 / all.weight, std::max(scatter - 2, 0.0) / all.weight};
}

/// Of a halving series, the variance of row noise with the least `cost(variance)`, if that beats none.
template <typename Cost>
double likeliest(double most, size_t rows, Cost cost) {
  double best = 0, least = cost(0) - 12 - static_cast<double>(rows) / 4;
  for (int k = 0; k < 15; ++k) {
    if (const double variance = std::ldexp(most, -k); cost(variance) < least) {
      least = cost(variance);
      best = variance;
    }
  }
  return best;
}

/// `spread` is the variance of a running mean over that of a step, or 0 if there are no earlier frames.
double rowVariance(const std::vector<RowStep>& steps, double most, double spread) {
  const auto cost = [](double error, double variance) {
    return std::log(variance) + std::min(squared(error) / variance, 12.0);
  };
  const double inSpace = likeliest(most, steps.size(), [&](double variance) {
    double sum = 0;
    for (size_t y = 2; y < steps.size(); ++y) {
      const RowStep &a = steps[y - 2], &b = steps[y];
      sum += cost(b.value - a.value, 6 * variance + 1.5 * (a.noise + b.noise) + a.scene + b.scene);
    }
    return sum;
  });
  const double inTime = likeliest(most, steps.size(), [&](double variance) {
    double sum = 0;
    for (const RowStep& step : steps)
      sum += cost(step.value - step.earlier, (1 + spread) * (2 * variance + step.noise + step.scene));
    return sum;
  });
  return spread > 0 ? std::min(inSpace, inTime) : inSpace;
}

/// Least squares over the 25 nearest rows of a colour, for offsets that are independent and about 0.
double rowOffset(const std::vector<RowStep>& steps, int y, double variance, double spread) {
  constexpr int kReach = 12, kRows = 2 * kReach + 1;
  const double prior = variance + 0.4 * std::min(steps[y].noise, steps[std::max(y - 2, y % 2)].noise);
  // The normal equations have three diagonals.
  std::vector<double> diagonal(kRows, 1 / prior), link(kRows), right(kRows);
  for (int k = 0; k + 1 < kRows; ++k) {
    const int at = y + 2 * (k - kReach);
    if (at < 0 || at >= std::ssize(steps))
      continue;
    const RowStep& step = steps[at];
    const double expected = 2 * variance + step.noise;
    const double real =
        std::max({squared(step.value) - 12 * expected, squared(step.earlier) - 6 * spread * expected, 0.0});
    link[k] = 1 / (step.noise / 4 + step.scene + 4 * real);
    diagonal[k] += link[k];
    diagonal[k + 1] += link[k];
    right[k] -= link[k] * step.value;
    right[k + 1] += link[k] * step.value;
  }
  for (int k = 1; k < kRows; ++k) {
    diagonal[k] -= squared(link[k - 1]) / diagonal[k - 1];
    right[k] += link[k - 1] * right[k - 1] / diagonal[k - 1];
  }
  double offset = 0;
  for (int k = kRows - 1; k >= kReach; --k)
    offset = (right[k] + link[k] * offset) / diagonal[k];
  return variance / prior * offset;
}

struct GreenSample {
  double weight = 0;
  double level = 0;
  double gap = 0;
};

/// What the quad at (x, y) and the one below it say of the first row's green against the mean of both.
GreenSample greenSample(const Frame& frame, int x, int y) {
  std::array<double, 2> greens{};
  double texture = 0, peak = 0;
  for (int r = 0; r < 2; ++r) {
    const int column = x + (colorOf(frame.order, 1, r) == 1 ? 1 : 2);
    const double own = frame.at(column, y + r);
    const std::array corners{frame.at(column - 1, y + r - 1), frame.at(column + 1, y + r - 1),
                             frame.at(column - 1, y + r + 1), frame.at(column + 1, y + r + 1)};
    const double other = (corners[0] + corners[1] + corners[2] + corners[3]) / 4;
    for (const double corner : corners)
      texture += squared(corner - other) / 6;
    greens[r] += own / 2;
    greens[1 - r] += other / 2;
    peak = std::max({peak, own, other});
  }
  const double level = (greens[0] + greens[1]) / 2, gap = greens[0] - level, noise = frame.noise(level);
  if (level <= 0 || peak >= kNearWhite || std::abs(gap) >= 0.15 * level + 3 * std::sqrt(noise))
    return {};
  return {1 / (squared(level) + (noise / 4 + std::max(texture - 2 * noise, 0.0)) / squared(0.01)), level,
          gap};
}

Raster greenExcess(const Frame& frame) {
  const Raster& raw = frame.raw;
  if (frame.order.empty())
    return Raster::of(raw.width, raw.height, 2, [](int, int, int) { return 0; });
  const auto share = [](double place, int node, int nodes) {
    return std::max(1 - std::abs(place * (nodes - 1) - node), 0.0);
  };
  const auto forEachSample = [&](auto visit) {
    for (int y = 0; y < raw.height; y += 2) {
      for (const int start : frame.runs()) {
        for (int x = start; x < start + kRunPixels; x += 4) {
          GreenSample sample = greenSample(frame, x, y);
          const double weight = sample.weight;
          for (int node = 0; node < 12; ++node) {
            sample.weight = weight * share((start + kRunPixels / 2.0) / raw.width, node % 4, 4) *
                            share((y + 1.0) / raw.height, node / 4, 3);
            visit(sample, node % 4, node / 4);
          }
        }
      }
    }
  };
  // Least squares for gap = gain * level + offset.
  double ll = 4, l = 0, ones = 0.01 / (2500 * frame.read), lg = 0, g = 0;
  forEachSample([&](const GreenSample& sample, int, int) {
    ll += sample.weight * squared(sample.level);
    l += sample.weight * sample.level;
    ones += sample.weight;
    lg += sample.weight * sample.level * sample.gap;
    g += sample.weight * sample.gap;
  });
  double offset = (g - l * lg / ll) / (ones - l * l / ll);
  offset *= std::clamp(squared(offset / 0.1) * (ones - l * l / ll) - 1, 0.0, 1.0);
  const Mean whole{ll, lg - offset * l};
  Raster nodes = Raster::of(4, 3, 2, [](int, int, int) { return 0; });
  forEachSample([&](const GreenSample& sample, int i, int j) {
    nodes(i, j, 0) += sample.weight * squared(sample.level);
    nodes(i, j, 1) += sample.weight * sample.level * (sample.gap - offset);
  });
  return Raster::of(raw.width, raw.height, 2, [&](int x, int y, int c) {
    double imbalance = 0;
    for (int i = 0; i < 4; ++i) {
      Mean node;
      node.add(50, whole.sum / whole.weight);
      for (int j = 0; j < 3; ++j) {
        const double down = share(double(y | 1) / raw.height, j, 3);
        node = {node.weight + down * nodes(i, j, 0), node.sum + down * nodes(i, j, 1)};
      }
      const double found = node.sum / node.weight;
      imbalance += share(std::min(((x & ~3) + 2.0) / raw.width, 1.0), i, 4) * found *
                   std::clamp(std::abs(found) / 0.0015 - 1, 0.0, 1.0);
    }
    return colorOf(frame.order, x, y) != 1 ? 0 : (y % 2 ? -1 : 1) * (c == 0 ? imbalance : offset);
  });
}

/// One period of a row's focus pixels, given that of the frame before.
std::vector<bool> latticeOf(const Frame& frame, int y, const std::vector<bool>& earlier) {
  std::vector<int> seen, dim;
  for (const int start : frame.runs()) {
    for (int x = start; x < start + kRunPixels; ++x) {
      const double around = std::min(frame.at(x ^ 2, y), (frame.at(x, y - 2) + frame.at(x, y + 2)) / 2);
      seen.push_back(x);
      if (around > 2 * std::sqrt(frame.read) && frame.at(x, y) < 0.75 * around)
        dim.push_back(x);
    }
  }
  const double chance = std::clamp(double(dim.size()) / double(seen.size()), 0.02, 0.5);
  std::vector<bool> best{false};
  double mostProof = 0;
  for (int period = 12; period <= kRunPixels; period += 4) {
    std::vector<double> bits(period);
    for (int x = 0; x < period; ++x)
      bits[x] = std::ssize(earlier) == period && earlier[x] ? 0 : -18;
    for (const int x : seen)
      bits[x % period] += std::log2(0.25 / (1 - chance));
    for (const int x : dim)
      bits[x % period] += std::log2(0.75 / chance) - std::log2(0.25 / (1 - chance));
    std::vector<bool> places;
    double proof = 0;
    for (const double excess : bits) {
      places.push_back(excess > 0);
      proof += std::max(excess, 0.0);
    }
    if (proof > mostProof) {
      mostProof = proof;
      best = places;
    }
  }
  return best;
}

}  // namespace

std::vector<Patterns> findPatterns(const std::vector<Raster>& clip, std::string_view order, double shot,
                                   double read) {
  std::vector<Patterns> found;
  std::vector<double> usual(clip.front().height);
  std::vector<std::vector<bool>> periods(usual.size());
  for (const Raster& raw : clip) {
    const Frame frame{raw, order, shot, read};
    const double earlier = std::min(static_cast<double>(found.size()), 8.0);
    const double spread = earlier > 0 ? 1 / earlier : 0;
    std::vector<RowStep> steps;
    for (int y = 0; y < raw.height; ++y) {
      steps.push_back(stepOf(frame, y));
      steps[y].earlier = usual[y];
      usual[y] += (steps[y].value - usual[y]) / (earlier + 1);
    }
    const double variance = rowVariance(steps, frame.noise(0.1), spread);
    Patterns& patterns = found.emplace_back(Patterns{{}, greenExcess(frame), raw.filled(0)});
    for (int y = 0; y < raw.height; ++y) {
      patterns.rowOffsets.push_back(rowOffset(steps, y, variance, spread));
      periods[y] = latticeOf(frame, y, periods[y]);
      for (int x = 0; x < raw.width; ++x)
        patterns.lattice(x, y) = periods[y][x % periods[y].size()];
    }
  }
  return found;
}

Raster removePatterns(const Raster& raw, const Patterns& patterns) {
  return raw.like([&](int x, int y, int) {
    const double value = raw(x, y),
                 right = (value - patterns.greenExcess(x, y, 1)) / (1 + patterns.greenExcess(x, y, 0)) -
                         patterns.rowOffsets[y];
    return std::lerp(value, right, std::clamp(50 * (1 - value), 0.0, 1.0));
  });
}

}  // namespace ispd::reference
