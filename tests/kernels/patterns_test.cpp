#include "tests/reference/patterns.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/kernels/harness.h"
#include "tests/reference/raw.h"

namespace ispd::test {
namespace {

using namespace reference;

constexpr double kPatternSigma = 0.004;
constexpr double kPedestal = 0.05;
constexpr Size kFrame{260, 96};

double wall(int x, int y) {
  return 0.2 + 0.03 * std::sin(x / 31.0 + y / 90.0);
}

double foliage(int x, int y) {
  return 0.3 + 0.08 * std::sin(0.7 * x + 2 * std::sin(0.3 * y)) + 0.06 * std::sin(0.6 * y - 0.013 * x * y);
}

template <typename Light>
Raster picture(Light light, Size size = kFrame) {
  return Raster::of(size.width, size.height, 1, [&](int x, int y, int) { return light(x, y); });
}

/// With `rows` times the samples' noise as row noise. The samples' noise depends only on the seed.
Raster noisy(const Raster& raw, unsigned seed, double rows = 0) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, kPatternSigma);
  double offset = 0;
  return raw.like([&](int x, int y, int) {
    offset = x == 0 ? rows * noise(random) : offset;
    return raw(x, y) + offset + noise(random);
  });
}

/// The root mean square of the rows' mean differences, in standard deviations of the noise.
double stripes(const Raster& a, const Raster& b) {
  std::vector<double> rows(a.height);
  a.forEach([&](int x, int y, int) { rows[y] += (a(x, y) - b(x, y)) / a.width; });
  double squares = 0;
  for (const double row : rows)
    squares += row * row / a.height;
  return std::sqrt(squares) / kPatternSigma;
}

class SensorPatterns : public KernelTest {
protected:
  /// A mosaic whose greens suit the shape, and for the CPU's also mono.
  static std::vector<std::string> kinds() {
    return GetParam() == Target::Cpu ? Stages{"GRBG", ""} : Stages{"BGGR"};
  }

  static Job jobFor(const std::string& order, Size size = kFrame) {
    const FrameFormat format = rawFormatOf(order.empty() ? "Y16" : "S" + order + "16", size);
    constexpr auto kBlack = static_cast<float>(kPedestal);
    const SensorNoise noise{0, static_cast<float>(std::pow(kPatternSigma * (1 - kPedestal), 2))};
    Job job{.input = format,
            .stages = {"black_level", "defects"},
            .output = order.empty() ? "Y16" : "RGB48",
            .sensor = {.blackLevel = {{kBlack, kBlack, kBlack, kBlack}}},
            .before = [=](FrameState& frame) {
              frame.noise = NoiseModel(noise, format.pixel.model);
              frame.lift = kLift;
            }};
    if (!order.empty())
      job.stages.emplace_back("demosaic");
    return job;
  }

  static Planes exposed(const Raster& light) {
    return {light.like(
        [&](int x, int y, int) { return std::min(kPedestal + (1 - kPedestal) * light(x, y), 1.0); })};
  }

  /// The corrected samples, which the demosaic hands on as they are.
  static std::vector<Raster> corrected(const Job& job, const std::string& order,
                                       const std::vector<Raster>& clip) {
    std::vector<Planes> frames(clip.size());
    std::ranges::transform(clip, frames.begin(), exposed);
    std::vector<Raster> results;
    for (const Planes& result : run(job, frames))
      results.push_back(order.empty() ? result.main : mosaicOf(result.main, order));
    return results;
  }

  static Raster corrected(const std::string& order, const Raster& raw) {
    return corrected(jobFor(order, {raw.width, raw.height}), order, {raw})[0];
  }

  static Raster withUnequalGreens(const Raster& raw, const std::string& order, double left, double right) {
    return raw.like([&](int x, int y, int) {
      const bool green = !order.empty() && colorOf(order, x, y) == 1;
      return raw(x, y) * (1 + (green ? std::lerp(left, right, double(x) / raw.width) : 0) * (y % 2 ? -1 : 1));
    });
  }
};
INSTANTIATE_TEST_SUITE_P(, SensorPatterns, testing::Values(Target::Cpu, Target::Gpu), targetName);

TEST_P(SensorPatterns, AgreeWithTheModel) {
  const auto light = [](int x, int y) {
    return (y == 21 ? 1.03 : 1) * (x % 8 == 1 && y % 16 == 5 ? 0.5 : 1) *
           (x > 200 ? foliage(x, y) : wall(x, y));
  };
  for (const std::string& order : kinds()) {
    for (const Size size : awkwardSizes()) {
      std::vector<Raster> clip;
      for (unsigned frame = 0; frame < 3; ++frame)
        clip.push_back(noisy(withUnequalGreens(picture(light, size), order, 0.01, 0.04), frame, 0.7));
      const std::vector<Raster> results = corrected(jobFor(order, size), order, clip);
      const std::vector<Patterns> found = findPatterns(clip, order, 0, kPatternSigma * kPatternSigma);
      for (size_t frame = 0; frame < clip.size(); ++frame) {
        const Raster clean =
            replaceDefects(clip[frame], order, 0, kPatternSigma * kPatternSigma, 1, found[frame].lattice);
        EXPECT_TRUE(agrees({results[frame]}, {removePatterns(clean, found[frame])}, {0.1, 0.001}))
            << order << " " << toString(size) << " frame " << frame;
      }
    }
  }
}

TEST_P(SensorPatterns, RowNoiseGoesAndLinesStay) {
  // A faint wire, a strong one, a horizon, and texture on one side.
  const Raster light = picture([](int x, int y) {
    return (x > 190 ? foliage(x, y) : wall(x, y)) + (y == 20 ? 0.04 : y == 41 ? -0.1 : y > 70 ? 0.2 : 0);
  });
  for (const std::string& order : kinds()) {
    for (const double amount : {0.3, 1.0}) {
      const Raster raw = noisy(light, 1, amount);
      EXPECT_LT(stripes(corrected(order, raw), noisy(light, 1)), 0.5 * amount) << order;
    }
  }
}

TEST_P(SensorPatterns, RowNoiseGoesBesideAPrivacyMask) {
  constexpr int kOpen = 128;
  const Raster light = picture(wall);
  const Raster raw = noisy(light, 1, 1);
  const Raster masked =
      raw.like([&](int x, int y, int) { return x < kOpen ? raw(x, y) : -kPedestal / (1 - kPedestal); });
  const auto open = [](const Raster& whole) { return picture(whole, {kOpen, kFrame.height}); };
  for (const std::string& order : kinds())
    EXPECT_LT(stripes(open(corrected(order, masked)), open(noisy(light, 1))), 0.5) << order;
}

TEST_P(SensorPatterns, CleanPicturesAreLeftAlone) {
  const auto blinds = [](int x, int y) { return wall(x, y) + (y % 6 < 2 ? 0.05 : 0); };
  for (const std::string& order : kinds()) {
    for (const Raster& light : {picture(wall), picture(foliage), picture(blinds)}) {
      const Raster raw = noisy(light, 2);
      EXPECT_TRUE(agrees({corrected(order, raw)}, {raw}, {0.1, 0.0005})) << order;
    }
  }
}

TEST_P(SensorPatterns, StripesAsFaintAsNoiseStayIfTheyStandStill) {
  const std::string order = kinds()[0];
  const Raster light = picture([](int x, int y) { return wall(x, y) + kPatternSigma * std::sin(1.3 * y); });
  const std::vector clip{noisy(light, 1), noisy(light, 2)};
  EXPECT_LT(stripes(corrected(jobFor(order), order, clip)[1], clip[1]), 0.03);
}

TEST_P(SensorPatterns, GreensAreEvenedOutAndHighlightsStayWhite) {
  const std::string order = kinds()[0];
  const auto light = [](int x, int y) { return x < 24 && y < 24 ? 2 : y > 48 ? foliage(x, y) : wall(x, y); };
  for (const auto& [left, right] : {std::pair{0.01, 0.01}, {-0.08, -0.08}, {0.02, 0.04}}) {
    const Raster even = noisy(picture(light), 3);
    const Raster clipped = even.like([&](int x, int y, int) { return std::min(even(x, y), 1.0); });
    const Raster raw = noisy(withUnequalGreens(picture(light), order, left, right), 3);
    EXPECT_TRUE(agrees({corrected(order, raw)}, {clipped}, {left == right ? 0.5 : 1, 0.001})) << left;
  }
}

TEST_P(SensorPatterns, GreensThatDifferByAnOffsetAreEvenedOut) {
  const std::string order = kinds()[0];
  const Raster even = noisy(picture([](int x, int) { return 0.03 + 0.003 * x; }), 5);
  const Raster raw = even.like([&](int x, int y, int) {
    return even(x, y) + (colorOf(order, x, y) != 1 ? 0 : y % 2 ? 0.008 : -0.008);
  });
  const Raster result = corrected(order, raw);
  EXPECT_TRUE(agrees({result}, {even}, {0.4, 0.001}));
  EXPECT_TRUE(agrees({result},
                     {removePatterns(raw, findPatterns({raw}, order, 0, kPatternSigma * kPatternSigma)[0])},
                     {0.1, 0.001}));
}

TEST_P(SensorPatterns, FocusPixelsAreRestored) {
  struct Lattice {
    int period;
    int x;
    int y;
    double response;
  };
  for (const std::string& order : kinds()) {
    // The last is too sparse to be found as a lattice, and is on the wall alone.
    for (const auto [period, column, row, response] :
         {Lattice{16, 5, 4, 0.5}, {8, 2, 3, 0.4}, {24, 7, 7, 0.5}, {12, 0, 6, 0.6}, {70, 9, 12, 0.5}}) {
      const Raster light = period > 64 ? picture(wall) : picture(foliage);
      Raster raw = light;
      for (int y = row; y < raw.height; y += period) {
        for (int x = column; x < raw.width; x += period)
          raw(x, y) *= response;
      }
      const Raster result = corrected(order, noisy(raw, 4));
      double before = 0, after = 0;
      const Raster truth = noisy(light, 4);
      light.forEach([&](int x, int y, int) {
        before += std::pow(raw(x, y) - light(x, y), 2);
        after += std::pow(result(x, y) - truth(x, y), 2);
      });
      EXPECT_LT(after, 0.15 * before) << order << period;
    }
  }
}

TEST_P(SensorPatterns, ColumnOffsetsFollowTheGainAndTheGeometry) {
  const std::string order = kinds()[0];
  const Size size{68, 36};
  const auto offset = [](int x) { return 0.004 * std::sin(x * x); };
  const Raster raw = picture([&](int x, int) { return 0.2 + 2 * offset(x) / (1 - kPedestal); }, size);
  std::vector<Stages> moves{{}};
  if (GetParam() == Target::Cpu)
    moves.insert(moves.end(), {{"flip"}, {"crop x=6 y=4", "rotate angle=90"}});
  for (const Stages& move : moves) {
    Job job = jobFor(order, size);
    job.stages.insert(job.stages.begin() + 1, move.begin(), move.end());
    job.sensor.columnOffsets.gain = 4;
    for (int x = 0; x < size.width; ++x)
      job.sensor.columnOffsets.levels.push_back(static_cast<float>(offset(x)));
    job.metadata = {{.exposureMs = 10, .analogueGain = 8}};
    const Planes result = run(job, exposed(raw));
    EXPECT_TRUE(agrees(result, {result.main.filled(0.2)}, {0.1})) << move.size();
  }
}

}  // namespace
}  // namespace ispd::test
