#include "tests/reference/temporal.h"

#include <algorithm>
#include <cmath>

namespace ispd::reference {
namespace {

Raster minus(const Raster& a, const Raster& b) {
  return a.like([&](int x, int y, int c) { return a(x, y, c) - b(x, y, c); });
}

double windowMean(const Raster& plane, int x, int y, int c, int side, int power) {
  double sum = 0;
  for (int dy = -side / 2; dy <= side / 2; ++dy) {
    for (int dx = -side / 2; dx <= side / 2; ++dx)
      sum += std::pow(plane.at(x + dx, y + dy, c, Border::Reflect101), power);
  }
  return sum / (side * side);
}

/// What the difference holds beyond the variance that noise gives it.
double change(const Raster& difference, int x, int y, double expected) {
  double meanSquare = 0;
  double squaredMean = 0;
  for (int c = 0; c < difference.channels; ++c) {
    meanSquare += windowMean(difference, x, y, c, 5, 2) / difference.channels;
    squaredMean += std::pow(windowMean(difference, x, y, c, 7, 1), 2) / difference.channels;
  }
  // The 7x7 mean finds dim objects: beyond three of its standard deviations, it counts threefold.
  return std::max({0.0, meanSquare - 1.5 * expected, 3 * (squaredMean - 9 * expected / 49)});
}

template <typename LeastGain>
void adapt(Raster& history, Raster& remaining, const Raster& current, const Raster& noise, bool afterGap,
           LeastGain leastGain) {
  const Raster difference = minus(current, history);
  remaining = remaining.like([&](int x, int y, int) {
    const double v = noise(x, y) * (afterGap ? 1 : remaining(x, y));
    const double q = change(difference, x, y, noise(x, y) + v);
    // (1 - k)(v + q) over the noise variance is k itself.
    return std::max((v + q) / (v + q + noise(x, y)), leastGain(x, y));
  });
  history.forEach([&](int x, int y, int c) { history(x, y, c) += remaining(x, y) * difference(x, y, c); });
}

}  // namespace

Planes brightened(const Planes& picture, double factor) {
  return {picture.main.like([&](int x, int y, int c) { return factor * picture.main(x, y, c); }),
          picture.chroma.like(
              [&](int x, int y, int c) { return std::lerp(kNeutral, picture.chroma(x, y, c), factor); }),
          picture.sampling};
}

Planes thresholdTnr(const Planes& current, const Planes& previous, double gain, double lumaThreshold,
                    double chromaThreshold) {
  const auto share = [&](double difference, double threshold) {
    return std::lerp(gain, 1.0, std::clamp((difference - threshold) / (204 * kLevel - threshold), 0.0, 1.0));
  };
  const Raster luma = minus(current.main, previous.main);
  const Raster chroma = minus(current.chroma, previous.chroma);
  const auto blendLuma = [&](int x, int y, int) {
    double difference = 0;
    for (int i = 0; i < 4; ++i)
      difference += std::abs(luma.at(x / 2 * 2 + i % 2, y / 2 * 2 + i / 2, 0, Border::Replicate)) / 4;
    return previous.main(x, y) + share(difference, lumaThreshold) * luma(x, y);
  };
  const auto blendChroma = [&](int x, int y, int c) {
    return previous.chroma(x, y, c) + share(std::abs(chroma(x, y, c)), chromaThreshold) * chroma(x, y, c);
  };
  return {luma.like(blendLuma), chroma.like(blendChroma), current.sampling};
}

const Planes& AdaptiveTnr::add(const Planes& current, const Planes& noise, bool afterGap) {
  if (history.main.samples.empty()) {
    remaining = {current.main.filled(1), current.chroma.filled(1)};
    return history = current;
  }
  adapt(history.main, remaining.main, current.main, noise.main, afterGap,
        [&](int, int) { return 1.0 / frames; });
  // Chroma follows luma wherever that moves.
  adapt(history.chroma, remaining.chroma, current.chroma, noise.chroma, afterGap,
        [&](int x, int y) { return remaining.main(x * current.sampling.x, y * current.sampling.y); });
  return history;
}

Raster tnrRgb(std::span<const Raster> frames, double threshold) {
  return frames.back().like([&](int x, int y, int c) {
    double movement = 0;
    double sum = frames[0](x, y, c);
    for (size_t i = 1; i < frames.size(); ++i) {
      for (int channel = 0; channel < 3; ++channel)
        movement += std::abs(frames[i](x, y, channel) - frames[i - 1](x, y, channel)) / (frames.size() - 1);
      sum += frames[i](x, y, c);
    }
    return movement < threshold ? sum / frames.size() : frames.back()(x, y, c);
  });
}

}  // namespace ispd::reference
