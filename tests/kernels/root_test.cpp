// The stages that work on square roots of light.

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/kernels/harness.h"
#include "tests/reference/lucas_kanade.h"
#include "tests/reference/raw.h"
#include "tests/reference/spatial.h"

namespace ispd::test {
namespace {

using namespace reference;

/// A mono sensor whose counts are light. It has no noise, so squaring adds no bias.
Job monoJob(Size size, const std::string& stage) {
  return {.input = rawFormatOf("Y16", size),
          .stages = {"black_level level=0 white=65535", stage},
          .output = "Y16",
          .before = [](FrameState& frame) {
            frame.lift = kLift;
            frame.noise = NoiseModel({}, ColorModel::Mono);
          }};
}

double meanOf(const Raster& plane) {
  double mean = 0;
  for (const double sample : plane.samples)
    mean += sample / static_cast<double>(plane.samples.size());
  return mean;
}

double deviationOf(const Raster& plane) {
  const double mean = meanOf(plane);
  return std::sqrt(meanOf(plane.like([&](int x, int y, int) { return std::pow(plane(x, y) - mean, 2); })));
}

KERNEL_SUITE(Roots, Target::Cpu, Target::Gpu);

/// `sigmas` has the noise's deviation on each scale.
Raster nlmOnScales(const Raster& plane, std::span<const double> sigmas, int patch = 3, int search = 7) {
  Raster fine = nlm(plane, plane.filled(sigmas[0] * sigmas[0]),
                    {.patch = patch, .search = search, .falloff = std::sqrt(1.2) * 3});
  if (sigmas.size() == 1)
    return fine;
  const Raster half = binned(fine, 2);
  const Raster coarse = nlmOnScales(half, sigmas.subspan(1), 4, 5);
  const Raster correction = half.like([&](int x, int y, int) { return coarse(x, y) - half(x, y); });
  return fine.like(
      [&](int x, int y, int) { return fine(x, y) + bilinear(correction, x / 2.0 - 0.25, y / 2.0 - 0.25); });
}

TEST_P(Roots, CoarseLumaAgreesWithItsModel) {
  // Each scale is a compilation, so the launch configurations share them out.
  const int scales = GetParam() == Target::Cpu ? 3 : 2;
  Job job = monoJob({}, fmt::format("nlm sigma=12 scales={}", scales));
  double level = 0;
  job.after = [&](FrameState& frame) { level = frame.noise.scale().level; };
  expectModel(
      job,
      [&](const Planes& light) {
        const std::array sigmas{12 * level, 0.45 * 12 * level, 0.25 * 12 * level};
        return saturated(
            {fromRoot(nlmOnScales(toRoot(light.main, kLift), std::span(sigmas).first(scales)), kLift)});
      },
      ofNlm({0.2}));
}

TEST_P(Roots, CoarseLumaRemovesBlotches) {
  constexpr Size kSize{192, 128};
  std::mt19937 random(1);
  std::normal_distribution grey(0.2, 0.02);
  const Planes noisy{Raster::of(kSize.width, kSize.height, 1, [&](int, int, int) { return grey(random); })};
  const auto blotches = [&](int scales) {
    return deviationOf(
        binned(run(monoJob(kSize, fmt::format("nlm sigma=6 scales={}", scales)), noisy).main, 4));
  };
  EXPECT_LT(blotches(2), 0.7 * blotches(1));
}

TEST_P(Roots, HistoryFollowsStepsOfExposureAndGain) {
  // With no share for the new frame, the output is the history.
  Job job = monoJob({35, 19}, "tnr motion=none mode=threshold gain=0 thr_y=100");
  job.metadata = {{.exposureMs = 10, .analogueGain = 2},
                  {.exposureMs = 5, .analogueGain = 8},
                  {.exposureMs = 8, .analogueGain = 1}};
  job.before = [](FrameState& frame) {
    frame.lift = 0.01f * frame.metadata.analogueGain;
    frame.noise = NoiseModel({}, ColorModel::Mono);
  };
  const auto ramp = [](double factor) {
    return Planes{Raster::of(35, 19, 1, [&](int x, int y, int) { return factor * x * y / 1400; })};
  };
  const std::vector<Planes> results = run(job, std::vector(3, ramp(1)));
  EXPECT_TRUE(agrees(results[1], ramp(2), {0.1}));
  EXPECT_TRUE(agrees(results[2], ramp(0.4), {0.1}));
}

TEST_P(Roots, ABranchSquaresWithTheMainChainsLift) {
  const Job job = monoJob({35, 19}, "tnr motion=none mode=threshold");
  Chain chain = chainOf(job.stages);
  chain.insert(chain.begin(), {"before", std::make_unique<Probe>(job.before)});
  Plan plan(job.input, {}, std::move(chain));
  plan.addOutput({formatOf("Y16", job.input.size)}, "tnr", chainOf({"tone gain=1 curve=gamma gamma=1"}));
  Pipeline pipeline(testDevice(), std::move(plan), launchAs());
  const Planes light = scene(job.input);
  EXPECT_TRUE(agrees(runClip(pipeline, {pack(job.input, light)}).at(0).pictures[0], light, {0.1}));
}

KERNEL_SUITE(Rounding, Target::Cpu);

/// A grey ramp from 0 to 6 counts, on an 8-bit sensor at its lowest gain. The counts
/// are `step` of the format's codes apart.
std::pair<Job, std::vector<Planes>> roundedRamp(const char* format, int step) {
  constexpr Size kSize{192, 64};
  constexpr double kElectronsPerCount = 32;
  const Job job{formatOf(format, kSize),
                {fmt::format("black_level level={} white={}", 16 * step, 255 * step),
                 "white_balance gains=2,2", "demosaic", "tnr motion=none", "tone gain=1 curve=srgb"},
                "RGB24"};
  std::mt19937 random(1);
  std::vector<Planes> clip(16);
  for (Planes& frame : clip) {
    frame.main = Raster::of(kSize.width, kSize.height, 1, [&](int x, int y, int) {
      // The bright half lets the noise be measured.
      const double counts = (y < 32 ? 6.0 : 60.0) * (x + 1) / kSize.width * ((x + y) % 2 ? 1 : 0.5);
      const int electrons = std::poisson_distribution(counts * kElectronsPerCount)(random);
      return (16 + std::round(electrons / kElectronsPerCount)) * step / ((1 << job.input.pixel.bits) - 1);
    });
  }
  return {job, clip};
}

TEST_P(Rounding, LeavesNoBandsOfColourInDarkGreys) {
  for (const auto& [format, step] : {std::pair{"SRGGB8", 1}, {"SRGGB16", 256}}) {
    const auto [job, clip] = roundedRamp(format, step);
    const Raster picture = run(job, clip).back().main;
    double worst = 0;
    for (int left = 0; left < 192; left += 8) {
      const Raster green = Raster::of(
          8, 24, 1, [&](int x, int y, int) { return picture(left + x, y, 1) - picture(left + x, y, 0); });
      worst = std::max(worst, std::abs(meanOf(green)) / kLevel);
    }
    EXPECT_LT(worst, 4) << format;
  }
}

TEST(LocalTonePlan, ReadsTheDenoisersHalvedLumaOnlyWhileThatIsCurrent) {
  const auto widthRead = [](const Stages& stages) {
    Plan plan(formatOf("SRGGB8", {64, 48}), {}, chainOf(stages));
    plan.addOutput({formatOf("NV12", {64, 48})});
    const Graph graph = plan.compile();
    return std::ranges::find(graph.passes, "tone_grid", &Pass::kernel)->src.main.size().width;
  };
  EXPECT_EQ(widthRead({"black_level", "white_balance", "demosaic", "nlm", "local_tone"}), 32);
  EXPECT_EQ(widthRead({"black_level", "demosaic", "nlm", "white_balance", "local_tone"}), 64);
}

KERNEL_SUITE(LocalTone, Target::Cpu, Target::Gpu);

constexpr Size kRoom{243, 161};
constexpr double kWall = 0.008;
constexpr double kDaylight = 0.8;

bool inDoorway(int x, int y) {
  return x >= 101 && x < 163 && y >= 47;
}

/// What a doorway in a dark wall comes to, with the WDR algorithm in charge.
Job doorwayJob(const std::string& stage) {
  Job job = monoJob(kRoom, stage);
  job.stages.emplace_back("tone max_gain=1");
  return job;
}

/// It has a trace of noise, or the edges would be all that there is to measure the noise by.
Planes doorway() {
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 2e-5);
  return {Raster::of(kRoom.width, kRoom.height, 1, [&](int x, int y, int) {
    return (inDoorway(x, y) ? kDaylight : kWall) + noise(random);
  })};
}

TEST_P(LocalTone, LiftsTheWallAroundADoorwayWithNoHalo) {
  const Raster plain = run(doorwayJob("local_tone strength=0"), doorway()).main;
  const Raster opened = run(doorwayJob("local_tone"), doorway()).main;
  const double wall = opened(0, 0);
  const double daylight = opened(132, 120);
  EXPECT_GT(wall, 2 * plain(0, 0));
  EXPECT_NEAR(daylight, plain(132, 120), 4 * kLevel);
  EXPECT_TRUE(
      agrees({opened}, {opened.like([&](int x, int y, int) { return inDoorway(x, y) ? daylight : wall; })}));
}

TEST_P(LocalTone, ChangesNothingAtStrengthZero) {
  EXPECT_TRUE(agrees(run(doorwayJob("local_tone strength=0"), doorway()),
                     run(monoJob(kRoom, "tone max_gain=1"), doorway()), {0.1}));
}

TEST_P(LocalTone, GivesAFlatFrameOneGainAtAnySize) {
  for (const Size size : awkwardSizes()) {
    Job job = monoJob(size, "local_tone");
    job.before = [](FrameState& frame) {
      frame.lift = kLift;
      frame.compression = 0.5f;
      frame.mostOpening = 6;
    };
    // This is four stops under the pivot, and half of them are given back.
    const Raster flat = scene(job.input).main.filled(std::exp2(-5.5));
    EXPECT_TRUE(agrees(run(job, Planes{flat}), {flat.filled(std::exp2(-3.5))}, {0.3})) << toString(size);
  }
}

KERNEL_SUITE(DefaultChain, Target::Cpu);

TEST_P(DefaultChain, KeepsAFlatMonoFrameFlatAtAnySize) {
  for (const Size size : {Size{1, 1}, {1, 9}, {9, 1}, {5, 3}, {67, 35}}) {
    Job job{rawFormatOf("Y16", size), {}, "GREY"};
    job.stages = defaultChain(job.input);
    job.sensor.blackLevel.emplace().fill(0);
    const Raster flat = scene(job.input).main.filled(0.1);
    const std::vector<Planes> results = run(job, std::vector(3, Planes{flat}));
    const double grey = results[0].main(0, 0);
    EXPECT_GT(grey, 0.25) << toString(size);
    EXPECT_TRUE(agrees(results.back(), {flat.filled(grey)})) << toString(size);
  }
}

TEST_P(DefaultChain, IsTheSameFusedAndUnfusedUpToSharpening) {
  for (const Size size : awkwardSizes()) {
    Job job{formatOf("SGRBG10P", size), {}, "RGB24"};
    job.stages = defaultChain(job.input);
    // It goes back to 4:2:0. A fused pass from 4:2:0 to 4:2:0 slopes chroma, where separate ones blend it.
    std::erase(job.stages, "sharpen");
    const std::vector<Planes> clip = sceneClip(job.input, 3, 2);
    const Planes fused = run(job, clip).back();
    job.fuse = false;
    EXPECT_TRUE(agrees(fused, run(job, clip).back(), {1.01, 0.001})) << toString(size);
  }
}

}  // namespace
}  // namespace ispd::test
