#include "tests/reference/temporal.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/reference/lucas_kanade.h"

namespace ispd::reference {
namespace {

Raster minus(const Raster& a, const Raster& b) {
  return a.like([&](int x, int y, int c) { return a(x, y, c) - b(x, y, c); });
}

/// What the 6x6 from (left, top) holds beyond the variance that noise gives it.
double change(const Raster& difference, int left, int top, double expected) {
  double meanSquare = 0;
  double squaredMean = 0;
  for (int c = 0; c < difference.channels; ++c) {
    double mean = 0;
    for (int i = 0; i < 36; ++i) {
      const double value = difference(left + i % 6, top + i / 6, c);
      meanSquare += value * value / 36 / difference.channels;
      mean += value / 36;
    }
    squaredMean += mean * mean / difference.channels;
  }
  // The mean finds dim objects: beyond five times its variance, it counts threefold.
  return std::max({0.0, meanSquare - 1.5 * expected, 3 * (squaredMean - 5 * expected / 36)});
}

/// The motion of the 4x2 block that holds a pixel, in its plane's pixels, and then how sure it is.
std::array<double, 3> motionOf(const Raster& flow, Sampling sampling, int x, int y) {
  if (flow.samples.empty())
    return {};
  const double centreX = ((x & ~3) + 2) * sampling.x / 2.0 - 0.5;
  const double centreY = ((y & ~1) + 1) * sampling.y / 2.0 - 0.5;
  const double u = bilinear(flow, centreX, centreY, 0);
  const double v = bilinear(flow, centreX, centreY, 1);
  const double sure = 1 - 1 / (1 + std::pow(std::hypot(u, v) / 0.25, 4));
  return {sure * u / sampling.x, sure * v / sampling.y, sure};
}

double keysCubic(const Raster& plane, double x, double y, int c) {
  constexpr double kA = -0.625;
  const auto weight = [](double d) {
    return d < 1 ? (kA + 2) * d * d * d - (kA + 3) * d * d + 1 : kA * (d * d * d - 5 * d * d + 8 * d - 4);
  };
  double sum = 0;
  for (int i = 0; i < 16; ++i) {
    const int column = static_cast<int>(std::floor(x)) - 1 + i % 4;
    const int row = static_cast<int>(std::floor(y)) - 1 + i / 4;
    sum += weight(std::abs(column - x)) * weight(std::abs(row - y)) *
           plane.at(column, row, c, Border::Reflect101);
  }
  return sum;
}

struct Step {
  const Raster& current;
  /// The variance in the 2x2 whose top-left pixel is given, which may be outside the frame.
  std::function<double(int, int)> noise;
  const Raster& flow;
  Sampling sampling;
  bool afterGap;
};

template <typename LeastGain>
void adapt(Raster& history, Raster& remaining, const Step& step, LeastGain leastGain) {
  constexpr int kMargin = 2;
  const Raster& current = step.current;
  const auto warped = [&](int x, int y, int c) {
    const auto [u, v, sure] = motionOf(step.flow, step.sampling, x, y);
    return keysCubic(history, x + u, y + v, c);
  };
  // In standard deviations of the noise.
  const Raster difference = Raster::of(2 * remaining.width + 2 * kMargin, 2 * remaining.height + 2 * kMargin,
                                       current.channels, [&](int column, int row, int c) {
                                         const int x = column - kMargin, y = row - kMargin;
                                         return (current.at(x, y, c, Border::Reflect101) - warped(x, y, c)) /
                                                std::sqrt(step.noise(x & ~1, y & ~1));
                                       });
  const auto steepness = [&](int x, int y) {
    double sum = 0;
    for (int c = 0; c < current.channels; ++c)
      sum += std::pow(warped(x, y, c) - warped(x + 1, y + 1, c), 2) +
             std::pow(warped(x + 1, y, c) - warped(x, y + 1, c), 2);
    return sum / 2 / current.channels;
  };
  const Raster cellGains = remaining.like([&](int column, int row, int) {
    const int x = 2 * column, y = 2 * row;
    const auto [dx, dy, sure] = motionOf(step.flow, step.sampling, x, y);
    const double before =
        remaining.at(column + static_cast<int>(std::floor(dx / 2 + 0.5)),
                     row + static_cast<int>(std::floor(dy / 2 + 0.5)), 0, Border::Constant, 1e6);
    // A warp is off by about a fifth of a pixel.
    const double v =
        std::max(before, step.afterGap ? 1.0 : 0.0) + 0.04 * sure * steepness(x, y) / step.noise(x, y);
    const double q = change(difference, x, y, 1 + v);
    return (v + q) / (v + q + 1);
  });
  const Raster gains =
      current.like([&](int x, int y, int) { return std::max(cellGains(x / 2, y / 2), leastGain(x, y)); });
  // (1 - k)(v + q) over the noise variance is k itself.
  remaining = binned(gains, 2);
  history = current.like(
      [&](int x, int y, int c) { return std::lerp(warped(x, y, c), current(x, y, c), gains(x, y)); });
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

const Planes& AdaptiveTnr::add(const Planes& current, const Noise& noise, bool afterGap) {
  if (history.main.samples.empty()) {
    remaining = {binned(current.main, 2).filled(1), binned(current.chroma, 2).filled(1)};
    return history = current;
  }
  const auto ofLuma = [&](int x, int y) {
    double mean = 0;
    for (int i = 0; i < 4; ++i)
      mean += current.main.at(x + i % 2, y + i / 2, 0, Border::Reflect101) / 4;
    return noise(mean);
  };
  adapt(history.main, remaining.main, {current.main, ofLuma, flow, {}, afterGap},
        [&](int, int) { return 1.0 / frames; });
  if (current.chroma.samples.empty())
    return history;
  const auto over = [&](const Raster& cells, int x, int y) {
    return cells.at(x * current.sampling.x >> 1, y * current.sampling.y >> 1, 0, Border::Replicate);
  };
  const Raster brightness = binned(history.main, 2);
  // Chroma follows luma wherever that moves.
  adapt(history.chroma, remaining.chroma,
        {current.chroma, [&](int x, int y) { return noise(over(brightness, x, y)); }, flow, current.sampling,
         afterGap},
        [&](int x, int y) { return over(remaining.main, x, y); });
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
