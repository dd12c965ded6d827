// The noise level that the denoisers work to, as shot and read noise. A profile's figures are scaled by the
// frame's analogue gain. Without them, the noise is measured in the flattest parts of the picture.

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include "isp/control/algorithm.h"
#include "isp/control/noise_estimate.h"

namespace ispd {
namespace {

class NoiseLevel final : public Algorithm {
public:
  void prepare(const ControlContext& context, FrameControls& frame) override {
    const bool raw = context.input.isRaw();
    const std::optional<SensorNoise>& known = context.sensor.noise;
    const float gain = frame.metadata.analogueGain;
    // Only a camera says what its gain was, and a dark frame alone gives no shot noise.
    if (raw && known && known->shot > 0 && frame.metadata.exposureMs > 0)
      frame.sensorNoise = known->amplified(gain);
    else if (const Statistics* statistics = context.statistics)
      frame.sensorNoise = estimateNoise(*statistics, raw).amplified(gain / statistics->taken.analogueGain);
    else
      frame.sensorNoise = {};

    frame.roundingError = 0;
    if (raw && frame.sensorNoise.shot > 0)
      allowForRounding(context, frame);
  }

private:
  /// At a low gain the noise in the shadows can be far under one count.
  static void allowForRounding(const ControlContext& context, FrameControls& frame) {
    const float count = (context.statistics ? context.statistics->codesPerCount() : 1.0f) /
                        static_cast<float>((1 << context.input.pixel.bits) - 1);
    const float step = count * context.sensor.decompanding.shadowSlope(frame.black, frame.white, count);
    // A sample then flips between two counts, with this variance on average, and tnr would take that for
    // motion.
    const float flipping = step * step / 6;
    SensorNoise& noise = frame.sensorNoise;
    noise.read = std::max(noise.read, flipping);
    // Gaussian noise dithers the rounding away by this factor.
    constexpr float kPi = std::numbers::pi_v<float>;
    const float dither = noise.variance(step / 2) - flipping;
    frame.roundingError = step / kPi * std::exp(-2 * kPi * kPi * dither / (step * step));
  }
};

}  // namespace

std::unique_ptr<Algorithm> makeNoiseLevel() {
  return std::make_unique<NoiseLevel>();
}

}  // namespace ispd
