#include "tests/reference/superres.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/kernels/harness.h"
#include "tests/reference/geometry.h"

namespace ispd::test {
namespace {

using namespace reference;

constexpr int kChromaPerPixel = 32;

/// Passes the chroma off as the flow to the previous frame, so that kernels and model follow the same motion.
class ChromaAsFlow final : public Stage {
public:
  Params params() override { return {}; }

  void plan(Planner& planner) override {
    Picture& picture = planner.picture();
    const auto flow = [&](float sign) {
      Plane vectors = picture.image.chroma;
      vectors.at.setEncoding(sign * kChromaPerPixel, 128);
      return Flow{vectors, flowGridOfSquares(2)};
    };
    picture.motion = {.toPrevious = flow(1), .fromPrevious = flow(-1)};
  }
};

Raster flowOf(const Planes& frame, int sign) {
  return frame.chroma.like([&](int x, int y, int c) {
    return sign * (std::round(frame.chroma(x, y, c) / kLevel) - 128) / kChromaPerPixel;
  });
}

/// Waves too fine for the sensor, with hard edges, at a place that is given in sensor pixels.
double fineDetail(double x, double y) {
  const double fine = std::sin(3.6 * x + 0.9 * y) * std::sin(0.2 * y);
  return 0.5 + 0.15 * std::sin(0.4 * x + 2 * std::sin(0.23 * y)) + 0.07 * fine +
         0.15 * std::tanh(6 * std::sin(0.55 * y - 0.3 * x + std::sin(0.17 * x)));
}

constexpr double kPanX = 0.625;
constexpr double kPanY = -0.28125;

/// A pan over that detail, as a lens and a sensor see it. The chroma holds roughly that motion.
std::vector<Planes> pan(const FrameFormat& format, int frames) {
  std::vector<Planes> clip = sceneClip(format, frames);
  std::mt19937 random(frames);
  std::normal_distribution<double> noise(0, kLevel);
  for (int k = 0; k < frames; ++k) {
    Planes& frame = clip[k];
    frame.main = frame.main.like([&](int x, int y, int) {
      double sum = 0;
      for (const double dy : {-0.4, 0.0, 0.0, 0.4}) {
        for (const double dx : {-0.55, 0.0, 0.0, 0.55})
          sum += fineDetail(x + k * kPanX + dx, y + k * kPanY + dy) / 16;
      }
      return sum + noise(random);
    });
    frame.chroma = frame.chroma.like([&](int x, int y, int c) {
      const double error = 0.3 * std::sin(0.3 * x + 0.5 * y + k + c);
      return kNeutral + ((c == 0 ? kPanX : kPanY) + error) * kChromaPerPixel * kLevel;
    });
    frame = unpack(format, pack(format, frame));
  }
  return clip;
}

/// The model's result for frame `k`, from the frames `first` to `last`.
Planes modelOf(const std::vector<Planes>& clip, int k, int first, int last, const Superres& settings) {
  const Raster& frame = clip[k].main;
  std::vector<Neighbour> neighbours;
  for (const int step : {-1, 1}) {
    Raster motion = Raster::of(frame.width, frame.height, 2, [](int, int, int) { return 0.0; });
    for (int other = k + step; other >= first && other <= last; other += step) {
      motion = followFlow(motion, flowOf(clip[step < 0 ? other + 1 : other], -step));
      neighbours.push_back({clip[other].main, motion});
    }
  }
  Planes result = scale(clip[k], settings.scale * frame.width, settings.scale * frame.height, true);
  result.main = superres(frame, neighbours, settings);
  return result;
}

std::vector<Outputs> runWithGivenFlow(compute::DeviceKind shape, const std::string& stage,
                                      const std::vector<Planes>& clip,
                                      const std::vector<FrameMetadata>& metadata = {}) {
  const FrameFormat format = formatOf("NV12", {clip[0].main.width, clip[0].main.height});
  Chain chain = chainOf({stage});
  chain.insert(chain.begin(), {"flow", std::make_unique<ChromaAsFlow>()});
  Plan plan(format, {}, std::move(chain));
  plan.addOutput({formatOf("NV12", plan.picture().size)});
  Pipeline pipeline(testDevice(), std::move(plan), shape);
  std::vector<Bytes> frames;
  frames.reserve(clip.size());
  for (const Planes& frame : clip)
    frames.push_back(pack(format, frame));
  return runClip(pipeline, frames, metadata);
}

constexpr Tolerance kRounded{0.75};

KERNEL_SUITE(SuperresKernels, Target::Cpu, Target::Gpu);

TEST_P(SuperresKernels, AgreeWithTheModel) {
  for (const Size size : awkwardSizes()) {
    const std::vector<Planes> clip = pan(formatOf("NV12", size), 4);
    const auto results = runWithGivenFlow(launchAs(), "superres sigma=2 iterations=2", clip);
    ASSERT_EQ(results.size(), clip.size());
    for (const int k : {1, 3}) {
      EXPECT_TRUE(agrees(results[k].pictures[0],
                         modelOf(clip, k, std::max(k - 2, 0), 3, {.iterations = 2, .noiseSigma = 2 * kLevel}),
                         kRounded))
          << "frame " << k;
    }
  }
}

TEST_P(SuperresKernels, MergeAClipShorterThanTheWindow) {
  const std::vector<Planes> clip = pan(formatOf("NV12", {19, 6}), 2);
  const auto results = runWithGivenFlow(launchAs(), "superres sigma=2 iterations=1", clip);
  EXPECT_TRUE(agrees(results.at(0).pictures[0],
                     modelOf(clip, 0, 0, 1, {.iterations = 1, .noiseSigma = 2 * kLevel}), kRounded));
}

TEST_P(SuperresKernels, TakeEveryParameter) {
  const std::vector<Planes> clip = pan(formatOf("NV12", {47, 13}), 4);
  // Each scale is a compilation, so the shapes share them out.
  const int scale = GetParam() == Target::Cpu ? 3 : 4;
  const auto results = runWithGivenFlow(
      launchAs(),
      fmt::format("superres scale={} radius=3 causal=true sigma=5 iterations=7 tau=1.3 momentum=0.4 "
                  "lambda=0.03 alpha=0.6 btv_size=7 blur_size=5 blur_sigma=1.2 huber=2",
                  scale),
      clip);
  const Superres settings{scale, 5, 1.2, 7, 0.03, 0.6, 7, 0.4, 1.3, 2 * kLevel, 5 * kLevel};
  for (const int k : {1, 3})
    EXPECT_TRUE(agrees(results[k].pictures[0], modelOf(clip, k, 0, k, settings), kRounded)) << "frame " << k;
}

TEST_P(SuperresKernels, UnzipAgreesWithItsModel) {
  struct Unzip final : Stage {
    Params params() override { return {}; }
    void plan(Planner& planner) override {
      planner.filter(planner.picture().image.main, {.kernel = "unzip", .work = {.points = true}});
    }
  };
  for (const Size size : awkwardSizes()) {
    const FrameFormat grey = formatOf("GREY", size);
    Chain chain;
    chain.push_back({"unzip", std::make_unique<Unzip>()});
    Plan plan(grey, {}, std::move(chain));
    plan.addOutput({grey});
    Pipeline pipeline(testDevice(), std::move(plan), launchAs());
    const Planes picture = scene(grey);
    EXPECT_TRUE(agrees(runClip(pipeline, {pack(grey, picture)}).at(0).pictures[0],
                       saturated({unzip(picture.main)}), kRounded));
  }
}

KERNEL_SUITE(SuperresStage, Target::Cpu);

TEST_P(SuperresStage, StopsAtGapsAndKeepsTimestamps) {
  const std::vector<Planes> clip = pan(formatOf("NV12", {35, 11}), 7);
  std::vector<FrameMetadata> metadata(clip.size());
  for (int k = 0; k < 7; ++k)
    metadata[k] = {.timestampNs = 1000 + k, .afterGap = k == 3 || k == 4};
  const auto results = runWithGivenFlow(launchAs(), "superres sigma=2", clip, metadata);
  ASSERT_EQ(results.size(), clip.size());
  for (int k = 0; k < 7; ++k) {
    const auto [first, last] = k < 3 ? std::pair{0, 2} : k == 3 ? std::pair{3, 3} : std::pair{4, 6};
    EXPECT_EQ(results[k].metadata.timestampNs, 1000 + k);
    EXPECT_TRUE(
        agrees(results[k].pictures[0], modelOf(clip, k, first, last, {.noiseSigma = 2 * kLevel}), kRounded))
        << "frame " << k;
  }
}

TEST_P(SuperresStage, FindsDetailThatNoOneFrameHolds) {
  const Job job{formatOf("GREY", {96, 64}), {"superres sigma=1"}, "GREY"};
  const std::vector<Planes> clip = pan(job.input, 5);
  const Raster truth = Raster::of(192, 128, 1, [](int x, int y, int) {
    return fineDetail(x / 2.0 - 0.25 + 2 * kPanX, y / 2.0 - 0.25 + 2 * kPanY);
  });
  const double merged = rmsLevels(run(job, clip)[2].main, truth);
  EXPECT_LT(merged, 0.8 * rmsLevels(run(job, clip[2]).main, truth));
  EXPECT_LT(merged, 0.7 * rmsLevels(scale(clip[2], 192, 128, true).main, truth));
}

TEST_P(SuperresStage, LeavesNoTraceOfOtherScenes) {
  const Job job{formatOf("GREY", {96, 64}), {"superres sigma=2"}, "GREY"};
  const Planes textured = pan(job.input, 1)[0];
  const auto flat = [&](double level) { return Planes{textured.main.filled(level * kLevel)}; };
  const std::vector<Planes> results = run(job, {flat(0), flat(0), textured, flat(255), textured, flat(20)});
  for (const auto& [k, level] : {std::pair{0, 0}, {1, 0}, {3, 255}, {5, 20}})
    EXPECT_TRUE(agrees(results[k], {results[k].main.filled(level * kLevel)}, kExact)) << "frame " << k;
  // Flow that leads through a blank frame finds little, but what it finds must belong.
  EXPECT_LT(rmsLevels(results[2].main, run(job, textured).main), 2);
}

TEST_P(SuperresStage, LeavesNoGhostOfWhatPassesBy) {
  const Job job{formatOf("GREY", {96, 64}), {"superres sigma=2"}, "GREY"};
  std::vector<Planes> clip(5);
  for (int k = 0; k < 5; ++k) {
    clip[k].main = Raster::of(96, 64, 1, [&](int x, int y, int) {
      return (x / 20 == k && x % 20 < 12 && y / 16 == 1 + k % 2 ? 80 : 60) * kLevel;
    });
  }
  const Raster result = run(job, clip)[2].main;
  const Raster alone = run(job, clip[2]).main;
  EXPECT_TRUE(agrees({result}, {alone}, {4}));
  EXPECT_TRUE(agrees(crop({result}, 0, 0, 72, 128), {crop({alone}, 0, 0, 72, 128)}, {1.01}));
}

TEST_P(SuperresStage, EnlargesItsRegionAlone) {
  const FrameFormat grey = formatOf("GREY", {96, 64});
  const std::vector<Planes> clip = pan(grey, 3);
  const Planes zoomed = run({grey, {"superres sigma=2 roi=40x30 roi_x=50"}, "GREY"}, clip)[1];
  EXPECT_TRUE(agrees(zoomed, run({grey, {"crop size=40x30 x=50 y=16", "superres sigma=2"}, "GREY"}, clip)[1],
                     kExact));
  EXPECT_EQ(zoomed.main.width, 80);
}

TEST_P(SuperresStage, TellsLaterStagesWhatNoiseIsLeft) {
  constexpr double kSigma = 8;
  double told = 0;
  const Job job{.input = formatOf("GREY", {96, 64}),
                .stages = {"superres sigma=8"},
                .output = "GREY",
                .after = [&](FrameState& frame) {
                  if (frame.framesBefore == 2)
                    told = std::sqrt(frame.noise.of(NoiseModel::Channels::Luma).curve.variance[4]) / kLevel;
                }};
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0.5, kSigma * kLevel);
  std::vector<Planes> clip(5);
  for (Planes& frame : clip)
    frame.main = Raster::of(96, 64, 1, [&](int, int, int) { return noise(random); });
  const Raster result = run(job, clip)[2].main;
  const double left = rmsLevels(result, result.filled(0.5));
  EXPECT_LT(left, 0.7 * kSigma);
  EXPECT_NEAR(told, left, 0.3 * left);
}

Plan planFor(Size size, const Stages& stages) {
  Plan plan(formatOf("GREY", size), {}, chainOf(stages));
  plan.addOutput({formatOf("GREY", plan.picture().size)});
  return plan;
}

TEST(SuperresPlan, HandsItsFlowToTnr) {
  const auto flowPasses = [](const Stages& stages) {
    return std::ranges::count(planFor({960, 540}, stages).compile().passes, "lucas_kanade", &Pass::kernel);
  };
  EXPECT_EQ(flowPasses({"superres", "tnr"}), flowPasses({"superres"}));
  // The two directions are twins.
  EXPECT_EQ(flowPasses({"superres"}), flowPasses({"superres causal=true"}));
  for (const bool causal : {false, true}) {
    const Plan plan = planFor({960, 540}, {fmt::format("superres causal={}", causal)});
    EXPECT_EQ(std::ranges::count_if(plan.compile().passes, &Pass::twinned),
              causal ? 0 : flowPasses({"superres"}));
  }
}

TEST(SuperresPlan, LagsByItsRadiusUnlessCausal) {
  EXPECT_EQ(planFor({64, 48}, {"superres radius=3"}).compile().lag(), 3);
  EXPECT_EQ(planFor({64, 48}, {"superres radius=3 causal=true"}).compile().lag(), 0);
}

TEST(SuperresPlan, RefusesWhatCannotFit) {
  const auto refusal = [](Size size, const std::string& stage) -> std::string {
    try {
      planFor(size, {stage});
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "2880 MB", refusal({6000, 4000}, "superres radius=15"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "24000x16000", refusal({6000, 4000}, "superres scale=4"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "does not fit", refusal({64, 48}, "superres roi=80x40"));
}

}  // namespace
}  // namespace ispd::test
