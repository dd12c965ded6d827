#include <algorithm>
#include <cmath>

#include "isp/motion/history_flow.h"
#include "tests/kernels/harness.h"
#include "tests/reference/lucas_kanade.h"
#include "tests/reference/temporal.h"

namespace ispd::test {
namespace {

using namespace reference;

Planes noisy(const Planes& picture, double sigma, unsigned seed) {
  return {withNoise(picture.main, sigma, seed)};
}

double distance(const Planes& a, const Planes& b) {
  return rmsLevels(a.main, b.main);
}

/// Puts the words of the flow to the frame before in the picture's place. With `sigma`, that frame stands for
/// a denoiser's history, and the picture has so many levels of noise.
class ShowFlow final : public Stage {
public:
  explicit ShowFlow(std::optional<float> sigma) : sigma_(sigma) {}

  Params params() override { return {}; }
  void plan(Planner& planner) override {
    const Plane before = planner.picture().image.main.aged(1);
    Plane words = (sigma_ ? matching_.plan(planner, before, {}, 0) : flowToPrevious(planner, 0)).vectors;
    words.layout = {.channels = 1};
    words.at.size.width *= 2;
    words.at.setEncoding(65535, 0);
    planner.picture() = {.model = ColorModel::Mono, .image = {words}};
  }
  void prepare(FrameState& frame) override {
    constexpr auto kStep = static_cast<float>(kLevel);
    if (sigma_)
      matching_.prepare({.midGrey = std::pow(*sigma_ * kStep, 2.0f)}, kStep, 1, 0, frame.framesBefore);
  }

private:
  std::optional<float> sigma_;
  HistoryFlow matching_;
};

/// Finds the motion between the frames themselves, as super-resolution does. A later `tnr` then follows that.
class FindFlow final : public Stage {
public:
  Params params() override { return {}; }
  void plan(Planner& planner) override { flowToPrevious(planner, 0); }
};

class Following : public KernelTest {
protected:
  static std::vector<Planes> runChain(Chain chain, const FrameFormat& input, const std::string& output,
                                      const std::vector<Planes>& clip, const MotionSettings& settings = {}) {
    Plan plan(input, {}, std::move(chain), {.motion = settings});
    plan.addOutput({formatOf(output, plan.picture().size)});
    Pipeline pipeline(testDevice(), std::move(plan), launchAs());
    std::vector<Bytes> frames(clip.size());
    std::ranges::transform(clip, frames.begin(), [&](const Planes& p) { return pack(input, p); });
    std::vector<Planes> pictures;
    for (Outputs& outputs : runClip(pipeline, frames))
      pictures.push_back(std::move(outputs.pictures[0]));
    return pictures;
  }

  /// From each frame to the one before.
  static std::vector<Raster> flows(const FrameFormat& format, const std::vector<Planes>& clip,
                                   const MotionSettings& settings = {}, std::optional<float> sigma = {}) {
    Chain chain;
    chain.push_back({"flow", std::make_unique<ShowFlow>(sigma)});
    std::vector<Raster> result;
    for (const Planes& picture : runChain(std::move(chain), format, "Y16", clip, settings)) {
      const Raster& words = picture.main;
      result.push_back(Raster::of(words.width / 2, words.height, 2, [&](int x, int y, int c) {
        return std::round(words(2 * x + c, y) * 65535 - 32768) / 64;
      }));
    }
    return result;
  }

  static Raster flow(const Planes& from, const Planes& to, const MotionSettings& settings = {}) {
    return flows(formatOf("GREY", {from.main.width, from.main.height}), {to, from}, settings)[1];
  }

  /// From a frame with noise to a clean history.
  static Raster flowToHistory(const Planes& from, const Planes& history, float sigma) {
    return flows(formatOf("GREY", {from.main.width, from.main.height}), {history, noisy(from, sigma, 1)}, {},
                 sigma)[1];
  }
};
INSTANTIATE_TEST_SUITE_P(, Following, testing::Values(Target::Cpu, Target::Gpu), targetName);

/// Vectors are stored in 64ths of a pixel, and medians pass such a difference on whole.
testing::AssertionResult sameFlow(const Raster& actual, const Raster& model) {
  const auto asLevels = [](const Raster& flow) {
    return Planes{flow.like([&](int x, int y, int c) { return 0.5 + 32 * kLevel * flow(x, y, c); })};
  };
  return agrees(asLevels(actual), asLevels(model), kBranching);
}

TEST_P(Following, DenseFlowAgreesWithItsModel) {
  for (const Size size : awkwardSizes()) {
    const Planes from = waves(size);
    const Planes to = waves(size, 1.4, -0.7);
    EXPECT_TRUE(sameFlow(flow(from, to), denseLk(from.main, to.main))) << toString(size);
  }
}

TEST_P(Following, DenseFlowTakesItsSettings) {
  const Planes from = waves({75, 49});
  const Planes to = waves({75, 49}, -2.2, 3.1);
  // With so wide a window, each step is a launch of its own, as it is on large frames.
  EXPECT_TRUE(sameFlow(flow(from, to, {.finestLevel = 1, .window = 13, .iterations = 3, .minEigenvalue = 3}),
                       denseLk(from.main, to.main, {13, 3, 1, 3})));
}

TEST_P(Following, DenseFlowFindsKnownShifts) {
  constexpr Size kSize{225, 163};
  const Planes from = waves(kSize);
  for (const auto& shift : {std::array{0.25, -0.5}, {-0.1, 0.8}, {3.4, 1.7}, {24.0, 0.0}, {-17.0, 17.0}}) {
    const Raster found = flow(from, waves(kSize, shift[0], shift[1]));
    constexpr int kMargin = 16;
    double error = 0;
    int count = 0;
    for (int y = kMargin; y < found.height - kMargin; ++y) {
      for (int x = kMargin; x < found.width - kMargin; ++x, ++count)
        error += std::hypot(found(x, y, 0) - shift[0], found(x, y, 1) - shift[1]);
    }
    EXPECT_LT(error / count, 0.05) << shift[0] << ", " << shift[1];
  }
}

TEST(FollowingPlan, MakesFewPassesAndOnlyTheLevelsThatAreRead) {
  const auto motionOf = [](const MotionSettings& settings) {
    Plan plan(formatOf("GREY", {1920, 1080}), {}, chainOf({"sharpen", "tnr sigma=5"}), {.motion = settings});
    plan.addOutput({formatOf("GREY", {1920, 1080})});
    return mergeRuns(plan.passes()).at(1);
  };
  // Two for the pyramids, four of Lucas-Kanade, and the gate.
  EXPECT_EQ(motionOf({}).count, 7);
  EXPECT_LT(motionOf({}).bytesMoved, 3 * 1920 * 1080);
  // The half-size level is needed after all.
  EXPECT_EQ(motionOf({.finestLevel = 1}).count, 12);
  EXPECT_EQ(motionOf({.levels = 2}).count, 4);
}

TEST_P(Following, FlatFramesDoNotMove) {
  const Raster shape = waves({35, 19}).main;
  for (const Raster& found :
       flows(formatOf("GREY", {35, 19}), {{shape.filled(0)}, {shape.filled(1)}, {shape.filled(0.3)}}))
    EXPECT_EQ(found.samples, found.filled(0).samples);
}

TEST_P(Following, GateKeepsANoisyStillSceneStill) {
  const auto moving = [](const Raster& found) {
    return std::ranges::count_if(found.samples, [](double v) { return std::abs(v) > 0.1; }) /
           double(found.samples.size());
  };
  for (const Size size : awkwardSizes()) {
    const Planes still = waves(size);
    EXPECT_LT(moving(flowToHistory(still, still, 8)), 0.03) << toString(size);
  }
  // Without the gate, the same noise reads as motion.
  const Planes still = waves({67, 35});
  EXPECT_GT(moving(flow(noisy(still, 8, 1), still)), 0.2);
}

TEST_P(Following, GateLetsAShiftThrough) {
  constexpr Size kSize{131, 99};
  for (const auto& [right, down] : {std::pair{0.7, -0.5}, {-3.4, 1.7}}) {
    const Raster found = flowToHistory(waves(kSize), waves(kSize, right, down), 6);
    constexpr int kMargin = 6;
    double error = 0;
    int count = 0;
    for (int y = kMargin; y < found.height - kMargin; ++y) {
      for (int x = kMargin; x < found.width - kMargin; ++x, ++count)
        error += std::hypot(found(x, y, 0) - right, found(x, y, 1) - down);
    }
    EXPECT_LT(error / count, 0.25) << right << ", " << down;
  }
}

TEST_P(Following, RestingSearchFindsWhatStartsToMove) {
  const Size size = onOclgrind() ? Size{43, 17} : Size{99, 67};
  const Planes still = waves(size);
  const Planes shifted = waves(size, -1.5, 1);
  const Planes changed{
      still.main.like([&](int x, int y, int) { return (2 * x > size.width ? shifted : still).main(x, y); })};
  std::vector<MotionSettings> searches{{}};
  // With one level there are no marks, and with more steps a second pass on their level reads them.
  if (!onOclgrind())
    searches.insert(searches.end(), {{.levels = 1, .iterations = 4}, {.iterations = 3}});
  for (const MotionSettings& settings : searches) {
    const Raster found = flows(formatOf("GREY", size), {still, still, changed}, settings, 0.5f)[2];
    const int right = found.width * 3 / 4;
    for (int y = found.height / 3; y < found.height * 2 / 3; ++y) {
      EXPECT_EQ(std::hypot(found(2, y, 0), found(2, y, 1)), 0) << y;
      EXPECT_LT(std::hypot(found(right, y, 0) - 1.5, found(right, y, 1) + 1), 0.3) << y;
    }
  }
}

TEST_P(Following, TnrAgreesWithItsModel) {
  for (const Size size : awkwardSizes()) {
    const Job job{formatOf("NV12", size), {"tnr sigma=6"}, "NV12"};
    std::vector<Planes> clip = sceneClip(job.input, 3);
    for (int i = 0; i < 3; ++i)
      clip[i].main = noisy(waves(size, 1.3 * i, -0.6 * i), 6, i).main;
    for (Planes& frame : clip)
      frame = unpack(job.input, pack(job.input, frame));
    const std::vector<Raster> motion = flows(job.input, clip);
    Chain chain = chainOf(job.stages);
    chain.insert(chain.begin(), {"flow", std::make_unique<FindFlow>()});
    const std::vector<Planes> results = runChain(std::move(chain), job.input, job.output, clip);
    AdaptiveTnr model;
    for (size_t i = 0; i < clip.size(); ++i) {
      model.flow = motion[i];
      EXPECT_TRUE(agrees(results[i], model.add(clip[i], AdaptiveTnr::white(6)), kBranching))
          << toString(size) << " frame " << i;
    }
  }
}

TEST_P(Following, TnrCleansAPanAndLeavesNoGhostOfACutOrAGap) {
  constexpr Size kSize{131, 99};
  Job job{formatOf("GREY", kSize), {"tnr sigma=8"}, "GREY"};
  std::vector<Planes> clean;
  std::vector<Planes> clip;
  for (int i = 0; i < 12; ++i) {
    // Frames are lost before the tenth, and another scene comes with the last.
    clean.push_back(waves(kSize, 2.3 * (i < 9 ? i : i + 5), 0.9 * i, i < 11 ? 1 : 2));
    clip.push_back(noisy(clean.back(), 8, i));
    job.metadata.push_back({.afterGap = i == 9});
  }
  const std::vector<Planes> results = run(job, clip);
  EXPECT_LT(distance(results[0], clip[0]), 0.5);
  EXPECT_LT(distance(results[8], clean[8]), 4.5);
  EXPECT_LT(distance(results[9], clean[9]), 7);
  EXPECT_LT(distance(results[11], clean[11]), 8.2);
}

TEST_P(Following, TnrFollowsAPanThatStartsLateOnCoarseLevels) {
  // As on a large frame: the pyramids start from what earlier passes halved, and the search rests until the
  // pan.
  const FrameFormat grey = formatOf("GREY", {263, 198});
  std::vector<Planes> clean;
  std::vector<Planes> clip;
  for (int i = 0; i < 12; ++i) {
    clean.push_back(waves(grey.size, 5.3 * std::max(i - 7, 0), -2.2 * std::max(i - 7, 0)));
    clip.push_back(noisy(clean.back(), 8, i));
  }
  const std::vector<Planes> results =
      runChain(chainOf({"sharpen amount=0", "tnr sigma=8"}), grey, "GREY", clip, {.finestLevel = 2});
  EXPECT_LT(distance(results[7], clean[7]), 3.3);
  // One frame alone has 8.
  EXPECT_LT(distance(results[8], clean[8]), 5);
  EXPECT_LT(distance(results[11], clean[11]), 5);
}

TEST(FollowingPlan, KeepsTheDefaultChainWithinItsMemoryTraffic) {
  const FrameFormat raw = formatOf("SRGGB10P", {1920, 1080});
  Plan plan(raw, {}, chainOf(defaultChain(raw)));
  plan.addOutput({formatOf("NV12", raw.size)});
  size_t bytes = 0;
  for (const PassSummary& pass : plan.passes())
    bytes += pass.bytesMoved;
  EXPECT_LE(bytes, 48 * raw.size.area());
}

}  // namespace
}  // namespace ispd::test
