#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "isp/base/scratch_folder.h"
#include "isp/pipeline/buffer_pool.h"
#include "isp/pipeline/launch_search.h"
#include "isp/pipeline/tuned_launches.h"
#include "tests/support/plans.h"
#include "tests/unit/service/fakes.h"

namespace ispd::test {
namespace {

constexpr Size kFullHd{1920, 1080};

const compute::DeviceInfo kGpu{.kind = compute::DeviceKind::DiscreteGpu,
                               .name = "GPU",
                               .driver = "1",
                               .localMemoryBytes = 48 << 10,
                               .maxGroupItems = 1024};

Plan planOf(const FrameFormat& input, const Stages& stages, const char* output = "NV12",
            YuvEncoding encoding = {}) {
  Plan plan(input, {}, chainOf(stages));
  plan.addOutput({formatOf(output, plan.picture().size, encoding)});
  return plan;
}

Plan defaultPlan(Size size, const char* output = "NV12", YuvEncoding encoding = {}) {
  const FrameFormat input = formatOf("SRGGB10P", size);
  return planOf(input, defaultChain(input), output, encoding);
}

double bytesMovedForEachPixel(const Plan& plan) {
  size_t bytes = 0;
  for (const PassSummary& pass : plan.passes())
    bytes += pass.bytesMoved;
  return double(bytes) / double(plan.picture().size.area());
}

double bytesHeld(Size size) {
  DeviceWorld world;
  FakeComputeDevice device(world);
  const Plan plan = defaultPlan(size);
  return double(BufferPool(device, plan.compile(), *device.createQueue()).bytes());
}

TEST(DefaultChain, MovesAtMost48BytesAPixel) {
  EXPECT_LE(bytesMovedForEachPixel(defaultPlan(kFullHd)), 48);
  EXPECT_LE(bytesMovedForEachPixel(defaultPlan({8000, 6000})), 48);
}

TEST(DefaultChain, TakesNoMorePassesForYuyvOrBt709) {
  for (const Plan& plan : {defaultPlan(kFullHd, "YUYV"), defaultPlan(kFullHd, "NV12", {YuvMatrix::Bt709})}) {
    EXPECT_EQ(plan.passes().size(), defaultPlan(kFullHd).passes().size());
    EXPECT_LE(bytesMovedForEachPixel(plan), 50);
  }
}

TEST(Twins, AreNotPassesThatWaitForEachOther) {
  Plan plan(formatOf("GREY", kFullHd), {}, chainOf({"superres causal=true"}),
            {.motion = {.levels = 1, .iterations = 4}});
  plan.addOutput({formatOf("GREY", plan.picture().size)});
  EXPECT_EQ(std::ranges::count(plan.passes(), "motion", &PassSummary::name), 4);
}

TEST(DefaultChain, HoldsMemoryInProportionToPixels) {
  const double fullHd = bytesHeld(kFullHd);
  EXPECT_LT(fullHd, 150e6);
  for (const Size size : {Size{640, 480}, Size{3840, 2160}})
    EXPECT_NEAR(bytesHeld(size) / fullHd * double(kFullHd.area()) / double(size.area()), 1, 0.1);
}

TEST(CandidateShapes, StartWithTheDefaultAndFitTheDevice) {
  compute::DeviceInfo small = kGpu;
  small.localMemoryBytes = 32 << 10;  // The least that OpenCL 1.2 allows.
  small.maxGroupItems = 128;
  const Plan plan = defaultPlan(kFullHd);
  for (const Pass& pass : plan.compile().passes) {
    const std::vector<LaunchConfig> configs = candidateLaunches(pass.work, small);
    EXPECT_EQ(configs.front(), chooseLaunch(pass.work, small));
    for (const LaunchConfig& config : configs) {
      EXPECT_TRUE(fitsLocalMemory(pass.work, config, small)) << pass.kernel;
      EXPECT_TRUE(config.groupItems > 1 && config.groupItems <= 128) << pass.kernel;
    }
  }
}

class StoredShapes : public testing::Test {
protected:
  static Pass passOf(const char* stage, Size size = kFullHd) {
    return planOf(formatOf("NV12", size), {stage}).compile().passes.front();
  }

  ScratchFolder folder;
  TunedLaunches store{kGpu, folder.path()};
  Pass pass = passOf("nlm sigma=5");
  LaunchConfig usual = chooseLaunch(pass.work, kGpu);
  LaunchConfig winner = candidateLaunches(pass.work, kGpu).at(1);
};

TEST_F(StoredShapes, ServeOnlyTheSamePassSizeAndDriver) {
  EXPECT_EQ(store.find(pass), usual);
  ASSERT_TRUE(store.store(pass, winner));
  EXPECT_EQ(TunedLaunches(kGpu, folder.path()).find(passOf("nlm sigma=9")), winner);

  for (const Pass& other : {passOf("nlm sigma=5 search=5"), passOf("nlm sigma=5", {640, 480})})
    EXPECT_EQ(store.find(other), chooseLaunch(other.work, kGpu));
  compute::DeviceInfo updated = kGpu;
  updated.driver = "2";
  EXPECT_EQ(TunedLaunches(updated, folder.path()).find(pass), usual);
}

TEST_F(StoredShapes, FallBackToTheDefault) {
  ASSERT_TRUE(store.store(pass, {1, 4096, {7, 3}}));
  EXPECT_EQ(store.find(pass), usual);

  ASSERT_TRUE(store.store(pass, winner));
  const std::string entry = std::filesystem::directory_iterator(folder.path())->path();
  std::fstream(entry) << "damage";
  EXPECT_EQ(store.find(pass), usual);

  const TunedLaunches unwritable(kGpu, entry + "/below-a-file");
  EXPECT_FALSE(unwritable.store(pass, winner));
  EXPECT_EQ(unwritable.find(pass), usual);
}

/// Each pass has three candidates, which are told apart by their items: 0, 1 and 2.
std::vector<LaunchTuning> contestsOf(size_t passes) {
  std::vector<LaunchTuning> tunings;
  for (size_t pass = 0; pass < passes; ++pass)
    tunings.push_back({{pass}, {{{.groupItems = 0}}, {{.groupItems = 1}}, {{.groupItems = 2}}}});
  return tunings;
}

TEST(ShapeSearch, KeepsOnlyClearAndLastingWinners) {
  std::vector<LaunchTuning> tunings = contestsOf(3);
  int luckyRuns = 2;
  chooseWinners(tunings, [&](const std::vector<LaunchConfig>& configs) {
    const bool lucky = configs[2].groupItems == 1 && luckyRuns-- > 0;
    return Trial{{1 - 0.2 * configs[0].groupItems, 1 - 0.01 * configs[1].groupItems, lucky ? 0.5 : 1}};
  });
  EXPECT_EQ(tunings[0].winner, 2);
  EXPECT_DOUBLE_EQ(tunings[0].candidates[2].ms.value_or(0), 0.6);
  EXPECT_EQ(tunings[1].winner, 0);
  EXPECT_EQ(tunings[2].winner, 0);
}

TEST(ShapeSearch, RefusesARuntimeWithNoClock) {
  std::vector<LaunchTuning> tunings = contestsOf(2);
  EXPECT_THROW(chooseWinners(tunings, [](const std::vector<LaunchConfig>&) { return Trial{{0, 0}}; }), Error);
}

TEST(ShapeSearch, SkipsWhatFailsOrChangesTheOutput) {
  std::vector<LaunchTuning> tunings = contestsOf(3);
  chooseWinners(tunings, [](const std::vector<LaunchConfig>& configs) {
    if (configs[0].groupItems == 2)
      throw Error("out of registers");
    Trial trial{.outputHash = configs[1].groupItems == 2 ? 1u : 0u};
    for (const LaunchConfig& config : configs)
      trial.passMs.push_back(3 - config.groupItems);
    return trial;
  });
  for (size_t pass = 0; pass < 2; ++pass) {
    EXPECT_EQ(tunings[pass].winner, 1);
    EXPECT_FALSE(tunings[pass].candidates[2].ms);
  }
  EXPECT_EQ(tunings[2].winner, 2);
}

}  // namespace
}  // namespace ispd::test
