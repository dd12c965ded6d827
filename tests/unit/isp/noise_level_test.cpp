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
  // A companded sensor's steps are far finer in its shadows.
  EXPECT_NEAR(readNoiseOf("SRGGB10", 1, {{{0, 0}, {0.5f, 1}, {1, 100}}}), 0.042, 1e-3);
}

}  // namespace
}  // namespace ispd::test
