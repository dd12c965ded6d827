// The noise level that the denoisers work to, as shot and read noise. A profile's figures are scaled by the
// frame's analogue gain. Without them, the noise is measured in the flattest parts of the picture.

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>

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
    if (raw && frame.sensorNoise.shot > 0)
      allowForRounding(context, frame);
  }

private:
  /// At a low gain the noise in the shadows can be far under one count.
  void allowForRounding(const ControlContext& context, FrameControls& frame) {
    const float count = (context.statistics ? context.statistics->codesPerCount() : 1.0f) /
                        static_cast<float>((1 << context.input.pixel.bits) - 1);
    const float step = count * context.sensor.decompanding.shadowSlope(frame.black, frame.white, count);
    SensorNoise& noise = frame.sensorNoise;

    // Gaussian noise dithers the rounding away. What was measured includes the rounding's own variance.
    constexpr float kPi = std::numbers::pi_v<float>;
    const float dither = noise.shot * step / 2 + std::max(noise.read - step * step / 12, 0.0f);
    const float error = step / kPi * std::exp(-2 * kPi * kPi * dither / (step * step));
    // The estimate of read noise jumps from frame to frame, and dark colours would flicker with it.
    constexpr float kSpeed = 0.03f;
    frame.roundingError = std::lerp(frame.roundingError, error, std::exchange(started_, true) ? kSpeed : 1);

    // A sample flips between two counts, with this variance on average, and tnr would take that for motion.
    noise.read = std::max(noise.read, step * step / 6);
  }

  bool started_ = false;
};

}  // namespace

std::unique_ptr<Algorithm> makeNoiseLevel() {
  return std::make_unique<NoiseLevel>();
}

}  // namespace ispd
