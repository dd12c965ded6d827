#include <algorithm>
#include <cmath>
#include <random>

#include "isp/compute/device.h"
#include "isp/control/noise_estimate.h"
#include "tests/kernels/harness.h"
#include "tests/kernels/shot_noise.h"
#include "tests/reference/color.h"
#include "tests/reference/spatial.h"
#include "tests/reference/temporal.h"

namespace ispd::test {
namespace {

using namespace reference;

/// The variance at each pixel of white noise, with `sigma` in 8-bit levels.
Planes whiteNoise(const Planes& picture, double sigma) {
  const double variance = std::pow(sigma * kLevel, 2);
  return {picture.main.filled(variance), picture.chroma.filled(variance)};
}

auto nlmModel(double sigma, Nlm settings = {}) {
  return [=](const Planes& in) { return Planes{nlm(in.main, whiteNoise(in, sigma).main, settings)}; };
}

/// Both planes of 4:2:0. `reach` gives the variance for the coarse filter, from the denoised luma at chroma's
/// size.
Planes nlmOfYuv(const Planes& yuv, const Raster& lumaNoise, const Raster& chromaNoise,
                const std::function<Raster(const Raster&)>& reach) {
  const Raster luma = nlm(yuv.main, lumaNoise, {});
  const Raster guide = binned(luma, 2);
  return {luma,
          coarseChroma(nlm(yuv.chroma, chromaNoise, {.patch = 4, .search = 5, .falloff = std::sqrt(1.2) * 3}),
                       guide, reach(guide))};
}

KERNEL_SUITE(NlmWindows, Target::Cpu, Target::GpuAligned);

TEST_P(NlmWindows, Patch3Search7) {
  expectModel({formatOf("GREY", {}), {"nlm sigma=6"}, "GREY"}, nlmModel(6));
}

TEST_P(NlmWindows, Patch5Search11) {
  expectModel({formatOf("GREY", {}), {"nlm sigma=8 patch=5 search=11"}, "GREY"}, nlmModel(8, {5, 11}));
}

TEST_P(NlmWindows, Patch7Search21) {
  expectModel({formatOf("GREY", {}), {"nlm sigma=8 patch=7 search=21"}, "GREY"}, nlmModel(8, {7, 21}));
}

TEST_P(NlmWindows, EvenPatches) {
  for (const int patch : {2, 6}) {
    expectModel({formatOf("GREY", {}), {fmt::format("nlm sigma=6 patch={} search=3", patch)}, "GREY"},
                nlmModel(6, {patch, 3}));
  }
}

// AVX2 and NEON walk the window in another way, which the CPU that runs this may not choose.
TEST(NlmOnEightLanes, AgreesWithTheUsualLaunches) {
  compute::DeviceInfo narrow = testDevice()->info();
  if (narrow.kind != compute::DeviceKind::Cpu)
    GTEST_SKIP() << "the device is no CPU";
  narrow.vectorFloats = 8;
  const FrameFormat format = formatOf("NV12", {263, 70});
  const auto plan = [&] {
    Plan made(format, {}, chainOf({"tnr motion=none sigma=6", "nlm sigma=6 threshold=0"}));
    made.addOutput({format});
    return made;
  };
  std::vector<Bytes> clip;
  for (const Planes& frame : sceneClip(format, 3))
    clip.push_back(pack(format, frame));
  const Plan planned = plan();
  std::vector<LaunchConfig> configs;
  for (const Pass& pass : planned.compile().passes)
    configs.push_back(chooseLaunch(pass.work, narrow));
  Pipeline usual(testDevice(), plan());
  Pipeline onEightLanes(testDevice(), plan(), configs);
  EXPECT_TRUE(agrees(runClip(onEightLanes, clip).back().pictures[0], runClip(usual, clip).back().pictures[0],
                     {1.01}));
}

KERNEL_SUITE(NlmStage, Target::Cpu, Target::Gpu);

TEST_P(NlmStage, TakesItsWidthOutright) {
  const FrameFormat grey = formatOf("GREY", {});
  expectModel({grey, {"nlm sigma=0 h=14 falloff=1000"}, "GREY"},
              nlmModel(0, {.h = 14 * kLevel, .falloff = 1000}));
  expectModel({grey, {"nlm sigma=7 h=4 falloff=1.5"}, "GREY"},
              nlmModel(7, {.h = 4 * kLevel, .falloff = 1.5}));
}

TEST_P(NlmStage, KeepsItsPatchForChromaWhenGivenAWidth) {
  const auto chromaOf = [](int patch) {
    const Job job{
        formatOf("NV12", {35, 19}), {fmt::format("nlm sigma=0 h=20 search=3 patch={}", patch)}, "NV12"};
    return run(job, scene(job.input)).chroma.samples;
  };
  EXPECT_NE(chromaOf(1), chromaOf(2));
}

TEST_P(NlmStage, ScalesTheNoiseLevelByItsStrength) {
  const FrameFormat grey = formatOf("GREY", {});
  expectModel({grey, {"nlm sigma=6 strength=2.5"}, "GREY"}, nlmModel(15), ofNlm());
  expectModel(
      {grey, {"nlm sigma=6 strength=0"}, "GREY"}, [](const Planes& in) { return in; }, kExact);
}

TEST_P(NlmStage, HasEveryBorder) {
  for (const auto& [name, border] : {std::pair{"replicate", Border::Replicate},
                                     {"reflect", Border::Reflect},
                                     {"wrap", Border::Wrap},
                                     {"constant", Border::Constant}}) {
    // A filter this wide gives the border a large weight.
    expectModel(
        {formatOf("GREY", {}), {fmt::format("nlm sigma=60 patch=1 search=5 border={}", name)}, "GREY"},
        nlmModel(60, {.patch = 1, .search = 5, .border = border}), ofNlm());
  }
}

TEST_P(NlmStage, TakesBlackAs16InLimitedRange) {
  const Job job{formatOf("GREY", {9, 7}, {.range = YuvRange::Limited}),
                {"nlm sigma=60 patch=1 search=5 border=constant"},
                "GREY"};
  const Planes black{scene(job.input).main.filled(16 * kLevel)};
  EXPECT_TRUE(agrees(run(job, black), black, kExact));
}

TEST_P(NlmStage, GivesRgbOneWeight) {
  expectModel({formatOf("RGB48", {}), {"nlm sigma=6"}, "RGB48"}, nlmModel(6));
}

TEST_P(NlmStage, FiltersChromaAtItsOwnStrength) {
  expectModel({formatOf("NV12", {}), {"nlm sigma=6 chroma_strength=2 coarse_chroma=false"}, "NV12"},
              [](const Planes& yuv) {
                return Planes{nlm(yuv.main, whiteNoise(yuv, 6).main, {}),
                              nlm(yuv.chroma, whiteNoise(yuv, 12).chroma, {})};
              });
}

TEST_P(NlmStage, FollowsNoiseThatGrowsWithBrightness) {
  ShotNoise noise;
  expectModel({.input = formatOf("NV12", {}),
               .stages = {"nlm"},
               .output = "NV12",
               .before = [&](FrameState& frame) { noise.impose(frame); }},
              [&](const Planes& yuv) {
                return nlmOfYuv(yuv, noise.ofLuma(yuv.main), noise.ofChroma(yuv.main, 2),
                                [&](const Raster& guide) { return noise.ofChroma(guide, 1); });
              });
}

TEST_P(NlmStage, RemovesBlotchesAndKeepsSmallColouredThings) {
  const Job job{formatOf("NV12", {190, 128}), {"nlm sigma=16"}, "NV12"};
  // A dot of the wall's own brightness, and on the right a faint tint that only luma tells apart.
  const auto inDot = [](int x, int y) { return x / 4 == 6 && y / 4 == 13; };
  Planes clean = scene(job.input);
  clean.main = clean.main.like([](int x, int, int) { return (x < 128 ? 100 : 160) * kLevel; });
  clean.chroma = clean.chroma.like([&](int x, int y, int) {
    return kNeutral + (inDot(x, y) ? 60 : x < 64 ? 0 : 6) * kLevel;
  });
  std::minstd_rand random;
  std::normal_distribution grain(0.0, 16 * kLevel);
  Planes noisy = clean;
  for (double& sample : noisy.chroma.samples)
    sample += grain(random);

  const Raster chroma = run(job, noisy).chroma;
  double squares = 0;
  double bled = 0;
  for (int y = 0; y < 36; ++y) {
    for (int x = 0; x < 48; ++x)
      squares += std::pow((chroma(x, y) - kNeutral) / kLevel, 2) / (36 * 48);
  }
  for (int y = 0; y < 64; ++y)
    bled += (chroma(60, y, 0) + chroma(60, y, 1) - 2 * kNeutral) / kLevel / 128;
  // The first filter alone leaves 2.5 levels, and a mean across the edge would bleed 1.6.
  EXPECT_LT(std::sqrt(squares), 1.3);
  EXPECT_LT(std::abs(bled), 1);
  EXPECT_GT((chroma(25, 53) - kNeutral) / kLevel, 45);
}

TEST_P(NlmStage, LeavesACleanPictureAlone) {
  const Job job{formatOf("NV12", {67, 35}), {"nlm sigma=0.2"}, "NV12"};
  const Planes clean = scene(job.input, 0, 0);
  EXPECT_TRUE(agrees(run(job, clean), clean, kExact));
}

TEST_P(NlmStage, ExpectsMoreNoiseWhereShadingWasUndone) {
  // The table's gains raise the noise's standard deviation by 1 + r^2, whose mean is 4/3.
  constexpr Size kSize{66, 50};
  const auto rise = [](double x, double y) { return 1 + (std::pow(x - 33, 2) + std::pow(y - 25, 2)) / 1714; };
  ShadingTable table{{9, 9}};
  for (int i = 0; i < 81; ++i) {
    const int row = i / 9;
    const auto gain = static_cast<float>(std::pow(rise(i % 9 * 8.25, row * 6.25), 4.0 / 3));
    table.gains.push_back({gain, gain, gain});
  }
  const Job job{.input = formatOf("GREY", kSize),
                .stages = {"nlm sigma=4"},
                .output = "GREY",
                .before = [&](FrameState& frame) { frame.noiseRise = shadingRise(table, kSize); }};
  const Planes picture = scene(job.input);
  const Raster variance = picture.main.like(
      [&](int x, int y, int) { return std::pow(3 * kLevel * rise((x & ~3) + 2, y | 1), 2); });
  EXPECT_TRUE(agrees(run(job, picture), {nlm(picture.main, variance, {})}));
}

TEST_P(NlmStage, TakesTheNoiseThatTnrLeft) {
  for (const Size size : awkwardSizes()) {
    const Job job{formatOf("NV12", size), {"tnr motion=none sigma=6", "nlm sigma=6 threshold=0"}, "NV12"};
    const std::vector<Planes> clip = sceneClip(job.input, 3);
    AdaptiveTnr tnr;
    for (const Planes& frame : clip)
      tnr.add(frame, AdaptiveTnr::white(6));
    const auto left = [](const Raster& plane, const Raster& shares, double least) {
      return plane.like([&](int x, int y, int) {
        const double share = shares(x / 2, y / 2);
        return share * std::lerp(least, 1.0, share) * std::pow(6 * kLevel, 2);
      });
    };
    const Planes model = nlmOfYuv(tnr.history, left(tnr.history.main, tnr.remaining.main, 0.55),
                                  left(tnr.history.chroma, tnr.remaining.chroma, 0.55),
                                  [&](const Raster& guide) { return left(guide, tnr.remaining.chroma, 1); });
    EXPECT_TRUE(agrees(run(job, clip).back(), model, kBranching));
  }
}

TEST_P(NlmStage, FadesOutWithTheNoiseAndShowsNoTiles) {
  // Only the box and the glow change, so most tiles have nothing to do, and some have a little.
  const Job job{
      formatOf("NV12", {263, 70}), {"tnr motion=none sigma=12", "nlm sigma=12 threshold=7"}, "NV12"};
  std::vector<Planes> clip = sceneClip(job.input, 6);
  AdaptiveTnr tnr;
  const Planes still = clip.front();
  for (Planes& frame : clip) {
    frame.main =
        still.main.like([&](int x, int y, int) { return (x < 90 && y < 30 ? frame : still).main(x, y); });
    frame.chroma = still.chroma;
    tnr.add(frame, AdaptiveTnr::white(12));
  }
  const Raster& luma = tnr.history.main;
  const auto variance = [&](double least) {
    return luma.like([&](int x, int y, int) {
      const double share = tnr.remaining.main(x / 2, y / 2);
      return share * std::lerp(least, 1.0, share) * std::pow(12 * kLevel, 2);
    });
  };
  const Raster filtered = nlm(luma, variance(0.55), {});
  const Raster model = fadedIn(luma, filtered, variance(1), 7 * kLevel);
  EXPECT_TRUE(agrees({run(job, clip).back().main}, {model}, kBranching));
  EXPECT_FALSE(agrees({model}, {filtered}, kBranching));
  EXPECT_FALSE(agrees({model}, {luma}, kBranching));
}

TEST_P(NlmStage, DoesNotFlickerAsItFadesOut) {
  // The grain stands still, so only the fade changes the picture. TNR reports a variance of 144 / n after n
  // frames, which takes the filter from whole at the 8th frame to nothing at the 16th.
  const Job job{formatOf("NV12", {67, 35}), {"tnr motion=none sigma=12", "nlm sigma=12 threshold=3"}, "NV12"};
  Planes still = scene(job.input, 0, 0);
  still.main = withNoise(still.main.filled(0.5), 3, 1);
  const std::vector<Planes> results = run(job, std::vector(18, still));
  EXPECT_GT(rmsLevels(results[6].main, still.main), 2.5);
  EXPECT_LT(rmsLevels(results.back().main, still.main), 0.5);
  for (size_t i = 1; i < results.size(); ++i)
    EXPECT_LT(rmsLevels(results[i].main, results[i - 1].main), 1) << i;
}

TEST_P(NlmStage, TellsLaterStagesOfTheNoiseThatItLeavesAsItFades) {
  const auto shareLeft = [](double threshold) {
    float variance = 0;
    const Job job{
        .input = formatOf("GREY", {35, 19}),
        .stages = {fmt::format("nlm sigma=6 threshold={}", threshold)},
        .output = "GREY",
        .after = [&](FrameState& frame) { variance = frame.noise.of(NoiseModel::Channels::Luma).midGrey; }};
    run(job, scene(job.input));
    return variance / std::pow(6 * kLevel, 2);
  };
  EXPECT_NEAR(shareLeft(1), 0.1, 0.01);
  EXPECT_NEAR(shareLeft(6 / std::sqrt(1.5)), 0.55, 0.01);
  EXPECT_NEAR(shareLeft(6), 1, 0.01);
}

}  // namespace
}  // namespace ispd::test
