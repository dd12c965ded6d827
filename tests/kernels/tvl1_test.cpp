#include "tests/reference/tvl1.h"

#include <cmath>
#include <random>

#include "tests/kernels/harness.h"
#include "tests/reference/sampling.h"

namespace ispd::test {
namespace {

/// Gives the flow from the frame before as a mono picture, with each vector's two words side by side.
class FlowAsPicture final : public Stage {
public:
  Params params() override { return {}; }
  void plan(Planner& planner) override {
    planner.convertToYuv();
    const Plane vectors = flowFromPrevious(planner, 0).vectors;
    Plane words = Plane::working({2 * vectors.size().width, vectors.size().height}, 1);
    words.buffer = vectors.buffer;
    words.at.stride = vectors.at.stride;
    words.at.setEncoding(65535, 0);
    planner.picture().image = {words};
  }
};

constexpr MotionSettings kTvl1{.method = MotionSettings::Method::Tvl1};

/// The flow between a clip's last two frames.
Raster flowOf(const std::vector<Raster>& clip, compute::DeviceKind shape,
              const MotionSettings& motion = kTvl1) {
  const FrameFormat input = formatOf("Y16", {clip[0].width, clip[0].height});
  Chain chain;
  chain.push_back({"flow", std::make_unique<FlowAsPicture>()});
  Plan plan(input, {}, std::move(chain), {.motion = motion});
  plan.addOutput({formatOf("Y16", plan.picture().size)});
  Pipeline pipeline(testDevice(), std::move(plan), shape);
  std::vector<Bytes> frames(clip.size());
  std::transform(clip.begin(), clip.end(), frames.begin(),
                 [&](const Raster& luma) { return pack(input, {luma}); });
  const Raster words = runClip(pipeline, frames).back().pictures[0].main;
  return Raster::of(words.width / 2, words.height, 2, [&](int x, int y, int c) {
    return (std::round(words(2 * x + c, y) * 65535) - 32768) / 64;
  });
}

/// Waves of every length and direction, moved by (dx, dy) and rounded to 8 bits.
Raster texture(Size size, double dx = 0, double dy = 0) {
  std::mt19937 random(1);
  Raster sum = Raster::of(size.width, size.height, 1, [](int, int, int) { return 0.5; });
  for (int wave = 0; wave < 40; ++wave) {
    const double frequency = 1.2 * std::pow(0.91, wave);
    const double direction = 2.4 * wave;
    const double phase = static_cast<double>(random() % 628) / 100;
    sum.forEach([&](int x, int y, int) {
      const double along = (x - dx) * std::cos(direction) + (y - dy) * std::sin(direction);
      sum(x, y) += 0.02 * std::sin(frequency * along + phase);
    });
  }
  return sum.like([&](int x, int y, int) { return std::round(sum(x, y) / kLevel) * kLevel; });
}

/// The mean distance of the vectors from (dx, dy).
double errorOf(const Raster& flow, double dx, double dy) {
  double sum = 0;
  flow.forEach([&](int x, int y, int) { sum += std::hypot(flow(x, y, 0) - dx, flow(x, y, 1) - dy); });
  return sum / static_cast<double>(flow.samples.size());
}

void expectModelFlow(Size size, compute::DeviceKind shape, const reference::Tvl1& settings, int finestLevel) {
  // Two motions that meet at a slanted edge, and both leave the frame.
  const Raster from = texture(size);
  const Raster one = texture(size, -1.3, 0.6);
  const Raster other = texture(size, 0.8, -1.1);
  const Raster to =
      from.like([&](int x, int y, int) { return (2 * x + y < size.width ? one : other)(x, y); });

  MotionSettings motion = kTvl1;
  motion.finestLevel = finestLevel;
  motion.smoothness = static_cast<float>(settings.smoothness);
  motion.warps = settings.warps;
  motion.iterations = settings.iterations;
  const auto levelsOf = [&](const Raster& luma) {
    const std::vector<Raster> levels = reference::pyramidOf(luma);
    return std::vector(levels.begin() + finestLevel, levels.end());
  };
  // A pixel counts as a level, up from mid-grey.
  const auto asPicture = [](const Raster& flow, double unit) {
    return Planes{flow.like([&](int x, int y, int c) { return 0.5 + flow(x, y, c) * unit * kLevel; })};
  };
  EXPECT_TRUE(agrees(asPicture(flowOf({from, to}, shape, motion), 1),
                     asPicture(reference::tvl1Flow(levelsOf(from), levelsOf(to), settings), 1 << finestLevel),
                     {0.02}));
}

KERNEL_SUITE(Tvl1, Target::Cpu, Target::Gpu);

TEST_P(Tvl1, AgreesWithTheModel) {
  for (const Size size : awkwardSizes())
    expectModelFlow(size, shape(), {}, 0);
}

TEST_P(Tvl1, TakesItsSettings) {
  // Six iterations leave one for a launch of its own.
  expectModelFlow({69, 19}, shape(), {.smoothness = 9, .warps = 1, .iterations = 6}, 1);
}

TEST_P(Tvl1, FindsKnownShifts) {
  constexpr Size kSize{160, 128};
  for (const auto& [dx, dy] : {std::pair{0.25, -0.5}, {-1.7, 0.1}, {24.0, 0.0}, {-13.4, 20.3}})
    EXPECT_LT(errorOf(flowOf({texture(kSize), texture(kSize, dx, dy)}, shape()), dx, dy), 0.05)
        << dx << "," << dy;
}

TEST_P(Tvl1, FlatFramesStandStillWhateverCameBefore) {
  const Raster moving = texture({45, 33});
  for (const auto& [from, to] : {std::pair{0.0, 0.0}, {0.4, 0.4}, {0.0, 1.0}}) {
    const std::vector clip{texture({45, 33}, 2, 1), moving, moving.filled(from), moving.filled(to)};
    EXPECT_EQ(errorOf(flowOf(clip, shape()), 0, 0), 0) << from << " to " << to;
  }
}

TEST(Tvl1Plan, MoreWorkTakesNoMoreMemory) {
  const auto graphOf = [](const MotionSettings& motion) {
    Plan plan(formatOf("NV12", {1920, 1080}), {}, chainOf({"tnr motion=flow"}), {.motion = motion});
    plan.addOutput({formatOf("NV12", plan.picture().size)});
    return plan.compile();
  };
  MotionSettings thorough = kTvl1;
  thorough.warps = 10;
  thorough.iterations = 30;
  EXPECT_GT(graphOf(thorough).passes.size(), graphOf(kTvl1).passes.size());
  EXPECT_EQ(graphOf(thorough).buffers.size(), graphOf(kTvl1).buffers.size());
}

}  // namespace
}  // namespace ispd::test
