#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "tests/kernels/harness.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

/// 2024-02-29 23:59:58 UTC.
constexpr int64_t kLeapDayNs = 1'709'251'198'000'000'000;

class OverlayStage : public KernelTest {
protected:
  using Settings = std::vector<ParamValue>;

  void SetUp() override {
#ifndef ISPD_PANGO
    GTEST_SKIP() << "built without Pango";
#endif
    KernelTest::SetUp();
  }

  static Plan planWith(const FrameFormat& input, const Settings& settings, Stages later = {}) {
    later.insert(later.begin(), "overlay");
    Chain chain = chainOf(later);
    for (const auto& [name, value] : settings)
      chain.front().stage->set(name, value);
    return {input, {}, std::move(chain)};
  }

  /// Frames of one colour through `plan`, into NV12.
  static std::vector<Outputs> draw(Plan plan, const std::vector<FrameMetadata>& frames = {{}},
                                   uint8_t level = 100, Size size = kFrame.size) {
    plan.addOutput({formatOf("NV12", size, kFrame.encoding)});
    const size_t bytes = plan.compile().input.byteSize();
    Pipeline pipeline(testDevice(), std::move(plan), launchAs());
    return runClip(pipeline, std::vector(frames.size(), Bytes(bytes, level)), frames);
  }

  static Bytes drawn(const Settings& settings, const FrameMetadata& frame = {}) {
    return draw(planWith(kFrame, settings), {frame}).at(0).bytes.at(0);
  }
  static Bytes plain(const std::string& text) {
    return drawn({{"time", "false"}, {"text", text}});
  }

  static inline const FrameFormat kFrame = formatOf("NV12", {203, 61}, {.range = YuvRange::Limited});
};
INSTANTIATE_TEST_SUITE_P(, OverlayStage, testing::Values(Target::Cpu, Target::Gpu), targetName);

TEST_P(OverlayStage, IsWhiteInBlackOnAnyBackground) {
  for (const uint8_t level : {16, 100, 235}) {
    const Planes picture =
        draw(planWith(kFrame, {{"text", "HHH"}, {"position", "bottom_right"}}), {{}}, level)
            .at(0)
            .pictures.at(0);
    int white = 0, black = 0;
    picture.main.forEach([&](int x, int y, int) {
      const auto luma = std::lround(picture.main(x, y) / kLevel);
      ASSERT_TRUE(luma >= 16 && luma <= 235);
      ASSERT_TRUE(luma == level || (x > 80 && y > 36)) << x << "," << y;
      const bool grey = std::abs(picture.chroma(x / 2, y / 2, 1) / kLevel - 128) < 1;
      white += grey && luma > 210;
      black += grey && luma < 20;
    });
    EXPECT_GT(white, 100) << int{level};
    EXPECT_GT(black, 100) << int{level};
  }
}

TEST_P(OverlayStage, ShowsEachFramesOwnTimeInTheLocalZone) {
  setenv("TZ", "EAST-2", 1);
  const std::vector<Outputs> clip = draw(planWith(kFrame, {}), {{.wallClockNs = kLeapDayNs},
                                                                {.wallClockNs = kLeapDayNs + 999'999'999},
                                                                {.wallClockNs = kLeapDayNs + 1'000'000'000},
                                                                {.timestampNs = 3'723'500'000'000}});
  unsetenv("TZ");
  const std::array texts{"2024-03-01 01:59:58", "2024-03-01 01:59:58", "2024-03-01 01:59:59", "01:02:03"};
  for (size_t i = 0; i < texts.size(); ++i)
    EXPECT_TRUE(clip.at(i).bytes.at(0) == plain(texts.at(i))) << i;
  EXPECT_FALSE(clip.at(1).bytes == clip.at(2).bytes);
}

TEST_P(OverlayStage, TakesItsTextAsItIsWritten) {
  const FrameMetadata frame{.wallClockNs = kLeapDayNs};
  EXPECT_FALSE(drawn({{"time", "false"}, {"text", "%Y"}}, frame) == plain("2024"));
  EXPECT_FALSE(plain("<b>a</b>") == plain("a"));
  EXPECT_FALSE(plain("Auto") == plain("auto"));
  EXPECT_FALSE(plain("Tür {}") == plain("Tur {}"));
  EXPECT_TRUE(failsWith([&] { plain("T\xfcr"); }, {"UTF-8"}));
  EXPECT_TRUE(failsWith([&] { plain(std::string(257, 'a')); }, {"limit is 256"}));
  EXPECT_TRUE(failsWith([&] { drawn({{"time_format", "%999Y"}}); }, {"time_format"}));
}

TEST_P(OverlayStage, IsNeitherMirroredNorScaled) {
  const FrameFormat large = formatOf("NV12", {406, 300}, kFrame.encoding);
  EXPECT_TRUE(draw(planWith(large, {}, {"flip"})).at(0).bytes.at(0) == drawn({}));
}

TEST(DefaultOverlay, AddsNoPassUntilItHasAText) {
  const FrameFormat format = formatOf("SRGGB10", {64, 48});
  Plan plan(format, {}, chainOf(defaultChain(format)));
  ASSERT_TRUE(plan.stage("overlay"));
  plan.addOutput({formatOf("NV12", format.size)});
  for (const PassSummary& pass : plan.passes())
    EXPECT_EQ(pass.name.find("overlay"), std::string::npos);
}

}  // namespace
}  // namespace ispd::test
