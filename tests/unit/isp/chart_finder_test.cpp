#include <gtest/gtest.h>

#include "tests/support/chart_scene.h"
#include "tests/support/errors.h"

namespace ispd::calibration {
namespace {

using test::ChartScene;

std::optional<ChartCorners> searched(const ChartScene& scene) {
  return findChart(scene.capture(), ChartScene::known());
}

testing::AssertionResult isFoundAndMeasured(const ChartScene& scene) {
  const Capture capture = scene.capture();
  const std::optional<ChartCorners> corners = findChart(capture, ChartScene::known());
  if (!corners)
    return testing::AssertionFailure() << "not found";
  const float error = calibrateChart(capture, ChartScene::known(), *corners).errorAfter;
  if (const float miss = scene.missOf(*corners); miss > 0.15f || error > 5)
    return testing::AssertionFailure() << "off by " << miss << " of a patch, with an error of " << error;
  return testing::AssertionSuccess();
}

TEST(ChartFinder, FindsItTurnedAndMirrored) {
  for (const float turn : {0, 90, 180, 270, 45, 200}) {
    for (const bool mirrored : {false, true})
      EXPECT_TRUE(isFoundAndMeasured({.turn = turn, .mirrored = mirrored})) << turn << " " << mirrored;
  }
}

TEST(ChartFinder, FindsItSmallAndLarge) {
  EXPECT_TRUE(isFoundAndMeasured({.centre = {60, 190}, .pitch = 13, .turn = 17, .clutter = 150}));
  EXPECT_TRUE(isFoundAndMeasured({.pitch = 56}));
}

TEST(ChartFinder, MeasuresASmallOneThroughHotPixels) {
  for (const float pitch : {14, 30, 45})
    EXPECT_TRUE(isFoundAndMeasured({.pitch = pitch, .turn = 8, .hotPixelPitch = 23})) << pitch;
}

TEST(ChartFinder, FindsItInPerspectiveThroughAPoorLens) {
  EXPECT_TRUE(isFoundAndMeasured({.pitch = 32, .turn = 160, .slant = 50, .slantAxis = 35}));
  EXPECT_TRUE(isFoundAndMeasured({.centre = {190, 130}, .pitch = 40, .barrel = 0.15f, .vignetting = 0.4f}));
}

TEST(ChartFinder, FindsItInAnyLight) {
  EXPECT_TRUE(isFoundAndMeasured({.light = {0.8f, 0.7f, 0.15f}, .overlap = 0.35f}));
  EXPECT_TRUE(isFoundAndMeasured({.pitch = 40, .light = {0.1f, 0.3f, 0.3f}, .noise = 0.015f}));
  EXPECT_TRUE(isFoundAndMeasured({.gap = 0, .noise = 0}));
}

TEST(ChartFinder, FindsOneThatCannotBeMeasuredSoThatTheReasonIsGiven) {
  const auto calibrating = [](const ChartScene& scene) {
    return [scene] { calibrateChart(scene.capture(), ChartScene::known(), searched(scene).value()); };
  };
  EXPECT_TRUE(test::failsWith(calibrating({.centre = {270, 120}}), {"show the whole chart"}));
  EXPECT_TRUE(test::failsWith(calibrating({.light = {0.8f, 1.4f, 0.7f}}), {"clipped"}));
  EXPECT_TRUE(test::failsWith(calibrating({.pitch = 11}), {"too small"}));
  ChartScene swapped;
  for (Vector3& color : swapped.squares)
    std::swap(color[0], color[2]);
  EXPECT_TRUE(test::failsWith(calibrating(swapped), {"Bayer order"}));
}

TEST(ChartFinder, TakesNoOtherGridForIt) {
  const ChartScene tiles{.turn = 5, .grid = {14, 11}, .squares = {{0.6f, 0.6f, 0.5f}}};
  EXPECT_FALSE(searched(tiles));
  const ChartScene keys{.slant = 30, .grid = {12, 4}, .squares = {{0.1f, 0.1f, 0.1f}, {0.2f, 0.2f, 0.2f}}};
  EXPECT_FALSE(searched(keys));

  // The chart's own colours, in another order.
  ChartScene mosaic{.grid = {11, 9}};
  std::shuffle(mosaic.squares.begin(), mosaic.squares.end(), std::mt19937(1));
  EXPECT_FALSE(searched(mosaic));
  EXPECT_FALSE(searched({.centre = {-500, 0}, .clutter = 300}));
  EXPECT_FALSE(searched({.size = {64, 48}, .light = {}, .noise = 0}));
}

}  // namespace
}  // namespace ispd::calibration
