#include "isp/control/balance.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "isp/control/controller.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

constexpr Size kSize{256, 144};
constexpr WhitePoint kDaylight{0.52f, 0.58f};
constexpr WhitePoint kLamp{0.8f, 0.35f};

const ByTemperature<WhitePoint> kNoCurve;
const ByTemperature<WhitePoint> kCurve{
    {{2800, kLamp}, {3600, {0.65f, 0.46f}}, {5000, kDaylight}, {7000, {0.43f, 0.7f}}}};

/// The reflectance in each zone.
using Scene = std::function<Vector3(int x, int y)>;

Vector3 greys(int x, int y) {
  const float grey = 0.2f + 0.05f * ((y * kZones.width + x) * 7 % 9);
  return {grey, grey, grey};
}

/// A row of colours, before greys.
Vector3 chart(int x, int y) {
  constexpr std::array<Vector3, 4> kColors{
      {{0.5f, 0.15f, 0.1f}, {0.15f, 0.4f, 0.15f}, {0.1f, 0.15f, 0.45f}, {0.7f, 0.6f, 0.15f}}};
  return y >= 4 && y < 12 ? kColors[x / 8] : greys(x, y);
}

/// Pale things of many colours, in light and shade. None is grey, but they are on average.
Vector3 clutter(int x, int y) {
  std::mt19937 random(y / 3 * kZones.width + x / 3);
  const auto some = [&] { return greys(x, y)[1] * std::exp(0.001f * (random() % 600) - 0.3f); };
  return {some(), some(), some()};
}

/// A scene with some columns covered by a surface.
Scene covered(const Scene& scene, const Vector3& surface, int left, int columns) {
  return [=](int x, int y) { return x >= left && x < left + columns ? surface : scene(x, y); };
}

Scene blank(const Vector3& surface) {
  return covered(greys, surface, 0, kZones.width);
}

/// With one cell in each zone. `noise` is a sample's standard deviation.
Statistics under(WhitePoint light, const Scene& scene, float exposure = 1, float black = 0, float noise = 0) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  Statistics statistics;
  for (int i = 0; i < kZones.area(); ++i) {
    const Vector3 color =
        Matrix3::diagonal({light.red, 1, light.blue}) * scene(i % kZones.width, i / kZones.width);
    kernel::Zone& zone = statistics.totals.zones[i];
    if (exposure * color[1] >= 1) {
      zone.clipped_cells = 1;
      continue;
    }
    zone.cells = 1;
    for (size_t c = 0; c < 3; ++c) {
      const float level = black + exposure * color[c] + noise / 4 * normal(random);
      zone.sums[c] = static_cast<uint32_t>(level * int{kernel::LEVEL_UNIT});
    }
  }
  return statistics;
}

/// About the share by which an estimate is off. Infinite if there is none.
float errorOf(const std::optional<Chroma>& found, WhitePoint light) {
  return found ? (*found - Chroma{std::log(light.red), std::log(light.blue)}).length() : INFINITY;
}

float errorOn(const Scene& scene, WhitePoint light, const ByTemperature<WhitePoint>& ctCurve = {}) {
  return errorOf(estimateLight(zoneColors(under(light, scene), 0), ctCurve), light);
}

TEST(AutoBalance, IsNotFooledByALargeColouredSurface) {
  for (const auto& ctCurve : {kNoCurve, kCurve}) {
    for (const Vector3& surface : {Vector3{0.2f, 0.5f, 0.2f}, {0.6f, 0.2f, 0.15f}, {0.15f, 0.3f, 0.6f}})
      EXPECT_LT(errorOn(covered(greys, surface, 0, 25), {0.65f, 0.46f}, ctCurve), 0.03) << surface[0];
  }
}

TEST(AutoBalance, HoldsFrom2200To10000Kelvin) {
  for (const auto& ctCurve : {kNoCurve, kCurve}) {
    for (const WhitePoint light : {WhitePoint{1.07f, 0.25f}, kLamp, kDaylight, {0.37f, 0.8f}}) {
      EXPECT_LT(errorOn(chart, light, ctCurve), 0.01) << light.red;
    }
  }
}

TEST(AutoBalance, HoldsOnSensorsOfAnyCast) {
  for (const WhitePoint light : {WhitePoint{0.3f, 0.55f}, {0.55f, 0.22f}, {0.62f, 0.68f}, {0.75f, 0.8f}})
    EXPECT_LT(errorOn(chart, light), 0.01) << light.red;
}

TEST(AutoBalance, LeavesBalancedInputAsItIs) {
  EXPECT_EQ(errorOn(chart, {1, 1}), 0);
}

TEST(AutoBalance, MakesMonoAndInfraredGreyWithAnyProfile) {
  for (const auto& ctCurve : {kNoCurve, kCurve}) {
    for (const WhitePoint light : {WhitePoint{1, 1}, {1.06f, 0.97f}, {1.5f, 1.1f}})
      EXPECT_LT(errorOn(greys, light, ctCurve), 0.002) << light.red;
  }
}

TEST(AutoBalance, LeavesTheProfileForDaylightWithInfraredInItButNotForAPinkWall) {
  constexpr WhitePoint kUnfiltered{0.76f, 0.79f};
  // Half is daylight, and half infrared, of which every dye reflects much.
  const Scene unfilteredChart = [](int x, int y) {
    const Vector3 color = chart(x, y);
    const float infrared = std::ranges::max(color);
    return Vector3{(kDaylight.red * color[0] + infrared) / 2, (color[1] + infrared) / 2,
                   (kDaylight.blue * color[2] + infrared) / 2};
  };
  EXPECT_LT(errorOf(estimateLight(zoneColors(under({1, 1}, unfilteredChart), 0), kCurve), kUnfiltered), 0.01);
  EXPECT_FALSE(estimateLight(zoneColors(under(kUnfiltered, greys), 0), kCurve));
  EXPECT_LT(errorOn(covered(greys, {0.5f, 0.3f, 0.45f}, 0, 29), kDaylight, kCurve), 0.03);
}

TEST(InfraredCast, IsTakenAwayAtOnceAndOnlyFromInfrared) {
  constexpr WhitePoint kInfrared{1.2f, 1.03f};
  const auto desaturation = [](const ByTemperature<WhitePoint>& ctCurve,
                               const std::vector<Statistics>& frames, ChainSettings::Balance balance = {}) {
    IspController controller;
    float last = 0;
    for (const Statistics& frame : frames) {
      last = controller
                 .prepare(
                     {formatOf("SRGGB10", kSize), {.ctCurve = ctCurve}, {.balance = balance}, {}, &frame}, {})
                 .desaturation;
    }
    return last;
  };
  const Statistics day = under(kDaylight, chart);
  const Scene speck = [](int x, int y) { return x < 3 && y < 3 ? greys(x, y) : Vector3{}; };
  for (const auto& ctCurve : {kNoCurve, kCurve}) {
    for (const Scene& scene : {Scene(greys), blank({0.4f, 0.4f, 0.4f}), speck})
      EXPECT_EQ(desaturation(ctCurve, {day, under(kInfrared, scene)}), 1);
    std::vector frames(20, day);
    frames.front() = under(kInfrared, greys);
    EXPECT_EQ(desaturation(ctCurve, frames), 0);

    EXPECT_EQ(desaturation(ctCurve, {under(kDaylight, covered(greys, {0.6f, 0.27f, 0.5f}, 0, 30))}), 0);
    EXPECT_EQ(desaturation(ctCurve, {under({1.3f, 0.2f}, greys)}), 0);
    EXPECT_EQ(desaturation(ctCurve, {under(kInfrared, greys)}, {Vector3{2, 1, 2}}), 0);
  }
  EXPECT_EQ(desaturation(kNoCurve, {under({1, 1}, greys)}), 0);
}

TEST(AutoBalance, FindsTheLightInNoiseButNotInNoiseAlone) {
  constexpr float kBlack = 0.0625f;
  constexpr float kNoise = 0.004f;
  const auto estimate = [&](float exposure) {
    const Statistics statistics = under(kLamp, chart, exposure, kBlack, kNoise);
    return estimateLight(zoneColors(statistics, kBlack, {.read = kNoise * kNoise}));
  };
  EXPECT_LT(errorOf(estimate(0.04f), kLamp), 0.08);
  EXPECT_FALSE(estimate(0));
}

TEST(AutoBalance, BlendsByTheTemperatureOnTheCurve) {
  EXPECT_NEAR(temperatureOf({1 / 0.65f, 1, 1 / 0.46f}, kCurve), 3600, 1);
  const SensorProfile sensor{.colorMatrices = {{{3000, Matrix3::diagonal({2, 2, 2})}, {6000, {}}}}};
  EXPECT_NEAR(sensor.colorMatrix(4000).value_or(Matrix3{}).rows[1][1], 1.5, 1e-4);
  EXPECT_EQ(sensor.colorMatrix(9000), Matrix3{});
}

TEST(AutoBalance, PrefersACalibratedGreyButFollowsAnotherLight) {
  const ByTemperature<WhitePoint> one{{{5000, kDaylight}}};
  EXPECT_LT(errorOf(estimateLight(zoneColors(under({0.54f, 0.56f}, greys), 0), one), kDaylight), 1e-4);
  EXPECT_LT(errorOn(greys, kLamp, one), 0.01);
}

class AutoBalanceOverTime : public testing::Test {
protected:
  /// The light that AWB takes it to be, after these frames.
  Chroma show(const Statistics& statistics, int frames, const CameraSettings& camera = {}) {
    Vector3 gains{};
    for (int i = 0; i < frames; ++i)
      gains = controller_.prepare({input_, sensor_, chain_, camera, &statistics}, {}).balance;
    return {std::log(gains[1] / gains[0]), std::log(gains[1] / gains[2])};
  }

private:
  FrameFormat input_ = formatOf("SRGGB10", kSize);
  SensorProfile sensor_;
  ChainSettings chain_{.balance = ChainSettings::Balance{}};
  IspController controller_;
};

TEST_F(AutoBalanceOverTime, IsSteadyWhileAColouredThingCrosses) {
  const Chroma before = show(under(kDaylight, clutter), 1);
  for (const Vector3& thing : {Vector3{0.8f, 0.5f, 0.3f}, {0.3f, 0.5f, 0.8f}, {0.1f, 0.6f, 0.1f}}) {
    constexpr int kWidth = 18;
    for (int left = -kWidth; left <= kZones.width; left += 2)
      EXPECT_LT((show(under(kDaylight, covered(clutter, thing, left, kWidth)), 2) - before).length(), 0.02);
  }
}

TEST_F(AutoBalanceOverTime, HoldsOnOnlyToWhatItSawInFocus) {
  const CameraSettings searching{.lens = FocusStatus{FocusStatus::State::Searching}};
  const CameraSettings focused{.lens = FocusStatus{FocusStatus::State::Focused}};
  const Statistics sharp = under(kDaylight, clutter);
  const Statistics misleading = under(kDaylight, covered(clutter, {0.8f, 0.5f, 0.3f}, 0, 22));
  const Chroma right = estimateLight(zoneColors(sharp, 0)).value_or(Chroma{});
  EXPECT_GT((show(misleading, 4, searching) - right).length(), 0.03);
  EXPECT_LT((show(sharp, 32, focused) - right).length(), 0.01);
  // A visitor who sets off another search is still only a thing in the picture.
  EXPECT_LT((show(misleading, 12, searching) - right).length(), 0.02);
}

TEST_F(AutoBalanceOverTime, FollowsLargeAndSmallChangesOfLight) {
  EXPECT_LT(errorOf(show(under(kDaylight, chart), 1), kDaylight), 0.01);
  for (const WhitePoint light : {kLamp, {0.77f, 0.36f}, kDaylight})
    EXPECT_LT(errorOf(show(under(light, chart), 32), light), 0.015) << light.red;
}

TEST_F(AutoBalanceOverTime, KeepsItsGainsOnFramesThatSayNothing) {
  const Chroma before = show(under(kLamp, chart), 1);
  const Scene speck = [](int x, int y) { return x < 3 && y < 3 ? greys(x, y) : Vector3{}; };
  for (const Statistics& nothing :
       {under(kLamp, chart, 0), under(kLamp, chart, 100), under(kDaylight, speck),
        under(kDaylight, blank({0.9f, 0.05f, 0.03f})), under(kDaylight, blank({0.1f, 0.5f, 0.1f}))})
    EXPECT_EQ((show(nothing, 120) - before).length(), 0);
}

TEST_F(AutoBalanceOverTime, TakesABlankSurfaceForGreyOnlyIfItStays) {
  show(under(kLamp, chart), 1);
  const Statistics card = under(kDaylight, blank({0.5f, 0.5f, 0.5f}));
  EXPECT_LT(errorOf(show(card, 80), kLamp), 0.01);
  EXPECT_LT(errorOf(show(card, 50), kDaylight), 0.01);
}

TEST_F(AutoBalanceOverTime, StartsAtTheFirstFrameThatSaysSomething) {
  show(under(kLamp, chart, 0), 2);
  EXPECT_LT(errorOf(show(under(kLamp, chart), 1), kLamp), 0.01);
}

TEST(LensShadingControl, FollowsTheLightOfTheFrameBeforeButNotTinyChanges) {
  const auto even = [](float gain) {
    return ShadingTable{{2, 2}, std::vector(4, Vector3{gain, gain, gain})};
  };
  const SensorProfile sensor{.ctCurve = kCurve, .shading = {{{2800, even(3)}, {5000, even(2)}}}};
  IspController controller;
  const auto gainAfter = [&](WhitePoint light) {
    const ChainSettings chain{.shadingStrength = 1, .balance = {{Vector3{1 / light.red, 1, 1 / light.blue}}}};
    return controller.prepare({formatOf("SRGGB10", kSize), sensor, chain, {}}, {}).shading->gains[0][1];
  };
  EXPECT_NEAR(gainAfter({0.8f, 0.35f}), 2, 1e-4);
  EXPECT_NEAR(gainAfter({0.65f, 0.46f}), 3, 1e-4);
  const float between = gainAfter({0.651f, 0.46f});
  EXPECT_NEAR(between, 2.495, 1e-3);
  EXPECT_EQ(gainAfter({0.651f, 0.46f}), between);
}

}  // namespace
}  // namespace ispd::test
