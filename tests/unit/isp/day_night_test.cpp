#include "isp/control/day_night.h"

#include <gtest/gtest.h>

#include <cmath>

namespace ispd::test {
namespace {

/// A switch that is closed around a filter and a lamp. Light is in lux, as green sees it.
class Porch {
public:
  Porch() { switch_.configure({.mode = DayNightSettings::Mode::Auto}); }

  /// Returns whether it is night after that.
  bool wait(float seconds) {
    for (int frame = 0; frame < std::lround(30 * seconds); ++frame) {
      const bool night = switch_.isNight();
      const float lux = visible + (night ? lamp : 0);
      const float color = (0.58f * visible + (night ? lampColor * lamp : 0)) / lux;
      const AmbientLight seen{lux, error, mono ? 0 : color, color > 0.9f};
      const AmbientLight white{.lux = clipsAt, .error = error, .clipped = true};
      switch_.update(lux > clipsAt ? white : seen, timestampNs_ += 33'333'333);
      switches += switch_.isNight() != night ? 1 : 0;
    }
    return switch_.isNight();
  }

  float visible = 1000;
  float lamp = 100;
  float lampColor = 1.1f;
  float error = 0.2f;
  float clipsAt = 1e6f;
  bool mono = false;
  int switches = 0;

private:
  DayNightSwitch switch_{true};
  int64_t timestampNs_ = 0;
};

TEST(DayNightSwitch, ItsOwnLampNeverBringsTheDayHoweverBright) {
  for (const float color : {0.98f, 1.1f, 1.4f}) {
    Porch porch;
    porch.lampColor = color;
    porch.visible = 1;
    for (const float lamp : {100.0f, 20000.0f, 30.0f}) {
      porch.lamp = lamp;
      EXPECT_TRUE(porch.wait(60));
    }
    porch.visible = 25;
    EXPECT_FALSE(porch.wait(11)) << color;
    EXPECT_EQ(porch.switches, 2) << color;
  }
}

TEST(DayNightSwitch, AMonoSensorLearnsItsLampEvenWithACarPassingThen) {
  Porch porch;
  porch.mono = true;
  porch.visible = 1;
  ASSERT_TRUE(porch.wait(0.5f));
  porch.visible = 500;
  porch.wait(3);
  porch.visible = 0.1f;
  EXPECT_TRUE(porch.wait(300));
  porch.visible = 60;
  EXPECT_FALSE(porch.wait(11));
  EXPECT_EQ(porch.switches, 2);
}

TEST(DayNightSwitch, ACarPassingAsTheLampComesOnDoesNotPutOffTheDawn) {
  Porch porch;
  porch.visible = 1;
  ASSERT_TRUE(porch.wait(0.5f));
  porch.visible = 500;
  porch.wait(3);
  porch.visible = 1;
  EXPECT_TRUE(porch.wait(60));
  porch.visible = 25;
  EXPECT_FALSE(porch.wait(11));
}

TEST(DayNightSwitch, AWhiteLampFoolsItOnlyOnce) {
  Porch porch;
  porch.lampColor = 0.58f;
  for (int day = 0; day < 3; ++day) {
    porch.visible = 1;
    EXPECT_TRUE(porch.wait(300));
    porch.visible = 200;
    EXPECT_FALSE(porch.wait(300));
  }
  EXPECT_EQ(porch.switches, 3 * 2 + 2);
}

TEST(DayNightSwitch, ALightThatComesOnWithTheLampStillBringsTheDay) {
  Porch porch;
  porch.visible = 1;
  ASSERT_TRUE(porch.wait(0.1f));
  porch.visible = 300;
  EXPECT_FALSE(porch.wait(12));
}

TEST(DayNightSwitch, ShadowsAndCarsChangeNothingAndCarsDoNotPutOffTheNight) {
  Porch porch;
  porch.wait(1);
  const auto alternate = [&](float dark, float light) {
    for (int time = 0; time < 20; ++time) {
      porch.visible = 1;
      porch.wait(dark);
      porch.visible = 500;
      porch.wait(light);
    }
    return porch.wait(0);
  };
  EXPECT_FALSE(alternate(4, 6));
  EXPECT_TRUE(alternate(4, 2));
  EXPECT_TRUE(alternate(1, 9));
  EXPECT_EQ(porch.switches, 1);
}

TEST(DayNightSwitch, AFrameThatIsExposedTooLittleDoesNotStartTheNight) {
  Porch porch;
  porch.visible = 0.01f;
  porch.error = 200;
  EXPECT_FALSE(porch.wait(0.3f));
  porch.error = 0.2f;
  EXPECT_TRUE(porch.wait(0.04f));
}

TEST(DayNightSwitch, AFrameThatIsExposedTooMuchDoesNotStartTheNight) {
  Porch porch;
  porch.clipsAt = 3;
  EXPECT_FALSE(porch.wait(0.2f));
  EXPECT_FALSE(porch.wait(20));
  EXPECT_EQ(porch.switches, 0);
}

TEST(DayNightSwitch, ANightThatStaysClippedEndsInDaylight) {
  Porch porch;
  porch.clipsAt = 10;
  porch.lamp = 3;
  porch.visible = 1;
  ASSERT_TRUE(porch.wait(60));
  porch.visible = 20000;
  EXPECT_TRUE(porch.wait(9));
  EXPECT_FALSE(porch.wait(2));
  EXPECT_FALSE(porch.wait(60));
}

TEST(DayNightSwitch, ALampThatClipsTheFrameIsTriedSeldom) {
  Porch porch;
  porch.clipsAt = 10;
  porch.visible = 1;
  EXPECT_TRUE(porch.wait(500));
  EXPECT_EQ(porch.switches, 3);
  porch.visible = 20000;
  EXPECT_FALSE(porch.wait(600));
  EXPECT_EQ(porch.switches, 4);
}

}  // namespace
}  // namespace ispd::test
