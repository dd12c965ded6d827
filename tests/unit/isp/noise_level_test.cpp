#include <gtest/gtest.h>

#include "isp/control/controller.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

/// In squared counts, for a sensor whose read noise is far under one count of 10 bits.
float readNoiseOf(const char* format, float gain, const Decompanding& curve = {}) {
  const FrameFormat input = formatOf(format, {64, 48});
  SensorProfile sensor{.noise = SensorNoise{1e-4f, 4e-8f}};
  sensor.decompanding = curve;
  const ChainSettings chain;
  const FrameControls frame =
      IspController().prepare({input, sensor, chain, {}, nullptr}, {.exposureMs = 1, .analogueGain = gain});
  const auto largest = static_cast<float>((1 << input.pixel.bits) - 1);
  return frame.sensorNoise.read * largest * largest;
}

TEST(NoiseLevel, IsAtLeastThatOfFlippingBetweenTwoCounts) {
  EXPECT_NEAR(readNoiseOf("SRGGB8", 1), 1.0 / 6, 1e-4);
  EXPECT_NEAR(readNoiseOf("SRGGB10", 1), 1.0 / 6, 1e-4);
  EXPECT_NEAR(readNoiseOf("SRGGB10", 8), 2.679, 1e-3);
  EXPECT_NEAR(readNoiseOf("SRGGB12", 1), 0.671, 1e-3);
  // This companded sensor's steps are half as large in its shadows.
  EXPECT_NEAR(readNoiseOf("SRGGB8", 1, {{{0, 0}, {0.5f, 1}, {1, 4}}}), 0.25 / 6, 1e-4);
}

TEST(NoiseLevel, ExpectsRoundingErrorsOnlyWithoutDitherAndChangesThemSlowly) {
  const FrameFormat input = formatOf("SRGGB8", {64, 48});
  const SensorProfile sensor{.noise = SensorNoise{1e-4f, 4e-8f}};
  const ChainSettings chain;
  const auto countsAt = [&](IspController& controller, float gain) {
    return 255 *
           controller.prepare({input, sensor, chain, {}, nullptr}, {.exposureMs = 1, .analogueGain = gain})
               .roundingError;
  };
  IspController noisy;
  EXPECT_LT(countsAt(noisy, 8), 0.01);
  IspController quiet;
  EXPECT_NEAR(countsAt(quiet, 1), 0.247, 0.001);
  EXPECT_NEAR(countsAt(quiet, 8), 0.24, 0.001);
}

TEST(Decompanding, GivesTheStepJustAboveBlack) {
  const Decompanding curve{{{0, 0}, {0.25f, 0}, {0.5f, 1}, {1, 9}}};
  // From 0.25 to 0.75 the light rises by 5, and by 4 for each unit of code at first.
  EXPECT_NEAR(curve.shadowSlope(0.25f, 0.75f, 1 / 1023.0f), 4 * 0.5 / 5, 1e-3);
  EXPECT_EQ(Decompanding().shadowSlope(0.25f, 0.75f, 1 / 1023.0f), 1);
}

}  // namespace
}  // namespace ispd::test
