#include "isp/pipeline/pass_order.h"
#include "tests/support/errors.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

using Names = std::vector<std::string>;

const Stages kRawChain{"black_level level=64", "white_balance gains=2,1.5", "demosaic", "color_matrix",
                       "tone gain=1"};

Plan planOf(const char* input, const Stages& stages, PlanOptions options = {}) {
  return {formatOf(input, {64, 48}), {}, chainOf(stages), std::move(options)};
}

Names passesTo(const char* output, Plan plan, const std::string& tap = {}) {
  plan.addOutput({formatOf(output, plan.picture().size)}, tap);
  Names names;
  for (const PassSummary& pass : plan.passes())
    names.push_back(pass.name);
  return names;
}

TEST(Plan, FusesARawChainIntoOnePass) {
  EXPECT_EQ(passesTo("NV12", planOf("SRGGB10P", kRawChain)),
            Names{"black_level+white_balance+sqrt+demosaic+square+color_matrix+tone+NV12"});
  EXPECT_EQ(passesTo("NV12", planOf("SRGGB10P", {"black_level level=64", "demosaic"}, {.fuse = false})),
            (Names{"black_level", "sqrt", "demosaic", "square", "NV12"}));
}

TEST(Plan, FusesRawCorrectionsAroundDefects) {
  const Stages stages{"black_level", "defects", "lens_shading", "white_balance", "demosaic"};
  EXPECT_EQ(passesTo("RGB24", planOf("SRGGB10P", stages)),
            (Names{"statistics", "black_level+patterns", "black_level+defects+white_balance+sqrt",
                   "demosaic+square+RGB24"}));
  const SensorProfile shaded{.shading = {{{.value = {{2, 2}, std::vector<Vector3>(4)}}}}};
  EXPECT_EQ(passesTo("RGB24", {formatOf("SRGGB10P", {64, 48}), shaded, chainOf(stages)}),
            (Names{"statistics", "black_level+patterns",
                   "black_level+defects+lens_shading+white_balance+sqrt", "demosaic+square+RGB24"}));
}

TEST(Plan, PacksChromaInLumasLastPassIfItIsReadyByThen) {
  EXPECT_EQ(passesTo("YUYV", planOf("NV12", {"sharpen"})), Names{"sharpen+YUYV"});
  EXPECT_EQ(passesTo("YUYV", planOf("NV12", {"nlm sigma=5"})),
            (Names{"nlm (chroma)", "nlm", "nlm (chroma)", "YUYV"}));

  Plan twice = planOf("NV12", {"sharpen"});
  twice.addOutput({formatOf("RGB24", {64, 48})});
  EXPECT_EQ(passesTo("YUYV", std::move(twice)), (Names{"sharpen", "RGB24", "YUYV"}));
}

TEST(Plan, StillWritesWhatATapOrAHistoryReads) {
  Plan plan = planOf("SRGGB10P", kRawChain);
  plan.addOutput({formatOf("RGB48", {64, 48})}, "demosaic");
  EXPECT_EQ(passesTo("NV12", std::move(plan)),
            (Names{"black_level+white_balance+sqrt+demosaic+square+color_matrix+tone+NV12", "square+RGB48"}));

  Plan temporal = planOf("GREY", {"tnr mode=threshold motion=none"});
  temporal.addOutput({formatOf("GREY", {64, 48})});
  ASSERT_EQ(temporal.passes().size(), 1);
  // A byte in and out, and two of history each way.
  EXPECT_EQ(temporal.passes()[0].bytesMoved, 6 * 64 * 48);
}

TEST(Plan, MakesOutputsOfOneFormatInTheSameWay) {
  Plan plan = planOf("GREY", {"sharpen"});
  plan.addOutput({formatOf("GREY", {64, 48})});
  EXPECT_EQ(passesTo("GREY", std::move(plan)), (Names{"sharpen", "GREY", "GREY"}));

  Plan raw = planOf("SRGGB10P", {"demosaic"});
  raw.addOutput({formatOf("NV12", {64, 48})});
  EXPECT_EQ(passesTo("NV12", std::move(raw)), (Names{"demosaic", "NV12", "NV12"}));
}

TEST(Plan, LetsOnlyPassesThatShareNoPlaneOverlap) {
  Plan plan = planOf("NV12", {"tnr motion=none", "sharpen"});
  plan.addOutput({formatOf("NV12", {64, 48})});
  const std::vector<Pass> passes = plan.compile().passes;
  std::vector<std::pair<std::string, std::vector<int>>> order;
  order.reserve(passes.size());
  for (size_t i = 0; i < passes.size(); ++i)
    order.emplace_back(passes[i].kernel, passesBefore(passes, i));
  // Chroma's filter reads luma's result, and writes into the same output as sharpen.
  const decltype(order) expected{
      {"statistics", {}}, {"tnr_adaptive", {}}, {"tnr_adaptive", {1}}, {"sharpen", {1, 2}}};
  EXPECT_EQ(order, expected);
}

TEST(Plan, DropsWorkThatNoOutputNeeds) {
  EXPECT_EQ(passesTo("GREY", planOf("NV12", {"nlm sigma=5"})), Names{"nlm+GREY"});
  EXPECT_EQ(passesTo("GREY", planOf("GREY", {"sharpen", "nlm sigma=5"}), "sharpen"), Names{"sharpen+GREY"});
}

TEST(Plan, MeasuresOnlyForAutomaticSettings) {
  EXPECT_EQ(passesTo("GREY", planOf("GREY", {"nlm"})), (Names{"statistics", "nlm+GREY"}));
}

TEST(Plan, SaysWhyAChainMakesNoSense) {
  struct Case {
    const char* input;
    Stages stages;
    const char* reason;
  };
  const std::vector<Case> cases{
      {"SRGGB10", {"nlm"}, "put demosaic before it"},
      {"SRGGB10", {"tnr"}, "put demosaic before it"},
      {"SRGGB10", {"scale size=8x8"}, "put demosaic before it"},
      {"SRGGB10", {"demosaic", "nlm", "demosaic"}, "demosaiced already"},
      {"NV12", {"demosaic"}, "needs a Bayer mosaic, and the input is NV12"},
      {"NV12", {"white_balance"}, "needs raw sensor data"},
      {"SRGGB10", {"demosaic", "tone", "color_matrix"}, "put it before tone"},
      {"SRGGB10", {"white_balance", "black_level"}, "must come first"},
      {"SRGGB10", {"black_level level=1,2"}, "1 or 4 numbers"},
      {"SRGGB10", {"black_level white=4095"}, "1 to 1023"},
      {"SRGGB10", {"black_level level=900 white=800"}, "under white"},
      {"SRGGB10", {"demosaic", "defects"}, "the sensor's own pixels"},
      {"GREY", {"color_matrix"}, "no colour to correct"},
      {"RGB24", {"tone curve=table"}, "pairs of input and output"},
      {"RGB24", {"tone table=0.5,0,0.2,1"}, "must rise"},
      {"RGB24", {"crop x=40 size=32x8"}, "does not fit the picture, which is 64x48"},
      {"NV12", {"crop x=3"}, "use even numbers"}};
  for (const Case& bad : cases) {
    const std::string type = bad.stages.back().substr(0, bad.stages.back().find(' '));
    EXPECT_TRUE(failsWith([&] { planOf(bad.input, bad.stages); }, {"stage '" + type + "'", bad.reason}));
  }
  EXPECT_TRUE(failsWith(
      [] {
        Plan(rawFormatOf("Y10", {8, 8}), {}, chainOf({"white_balance"}));
      },
      {"no colour"}));
  EXPECT_TRUE(failsWith([] { createStage("demosiac"); }, {"unknown stage", "demosaic"}));
}

TEST(Plan, SaysWhyAnOutputIsImpossible) {
  EXPECT_TRUE(failsWith([] { passesTo("NV12", planOf("SRGGB10", {})); }, {"add demosaic"}));
  EXPECT_TRUE(failsWith([] { passesTo("SRGGB10", planOf("RGB24", {})); }, {"does not write"}));
  EXPECT_TRUE(failsWith([] { passesTo("NV12", planOf("NV12", {"nlm"}), "nml"); }, {"unknown tap", "nlm"}));
}

TEST(Plan, StagesShareMotionUntilPixelsMove) {
  const auto motionPasses = [](const Stages& stages) {
    const Names names = passesTo("GREY", planOf("GREY", stages, {.fuse = false}));
    return std::count(names.begin(), names.end(), "motion");
  };
  const auto once = motionPasses({"tnr"});
  EXPECT_GT(once, 0);
  // Each denoiser matches against a history of its own.
  EXPECT_EQ(motionPasses({"tnr", "nlm", "tnr"}), 2 * once);
  const auto ofSuperres = motionPasses({"superres"});
  EXPECT_EQ(motionPasses({"superres", "nlm", "tnr"}), ofSuperres);
  EXPECT_GE(motionPasses({"superres", "flip", "tnr"}), ofSuperres + once);
}

}  // namespace
}  // namespace ispd::test
