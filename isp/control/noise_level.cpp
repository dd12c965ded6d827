// The noise level that the denoisers work to, as shot and read noise. A profile's figures are scaled by the
// frame's analogue gain. Without them, the noise is measured in the flattest parts of the picture.

#include <algorithm>
#include <memory>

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

    // At a low gain the read noise can be far under one count. A sample then flips between two counts, with a
    // variance of a sixth of their step's square on average, and tnr would take that for motion.
    if (raw && frame.sensorNoise.shot > 0) {
      const Decompanding& curve = context.sensor.decompanding;
      const float count = 1 / static_cast<float>((1 << context.input.pixel.bits) - 1);
      const float step = curve.range(frame.black + count, frame.black + 2 * count) *
                         (frame.white - frame.black) / curve.range(frame.black, frame.white);
      frame.sensorNoise.read = std::max(frame.sensorNoise.read, step * step / 6);
    }
  }
};

}  // namespace

std::unique_ptr<Algorithm> makeNoiseLevel() {
  return std::make_unique<NoiseLevel>();
}

}  // namespace ispd
