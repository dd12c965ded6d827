// The lift under the square roots that the demosaic and the denoisers work on. It is some standard deviations
// of the read noise. Less clips that noise, which leaves black specks. More evens the shot noise out less
// well, which matters less as the scene sinks towards the read noise.

#include <algorithm>
#include <cmath>
#include <memory>

#include "isp/control/algorithm.h"

namespace ispd {
namespace {

class Lift final : public Algorithm {
public:
  void prepare(const ControlContext& context, FrameControls& frame) override {
    constexpr float kWithoutNoise = 1.0f / 1024;
    constexpr float kMidGrey = 0.2f;
    const float gain = frame.metadata.analogueGain;
    // A frame that is blank or clipped has no noise to measure.
    if (frame.sensorNoise.read > 0) {
      const float deviation = std::sqrt(frame.sensorNoise.read) / (frame.white - frame.black);
      const float wanted =
          deviation * (6 + 20 * deviation / (deviation + kMidGrey / frame.digitalGain)) / gain;
      unitLift_ = unitLift_ > 0 ? std::exp(ease(std::log(unitLift_), std::log(wanted))) : wanted;
    }
    // A companding sensor has far finer steps in its shadows, which a large lift would round away.
    const float fineness = context.statistics ? std::min(context.statistics->shadowSlope, 1.0f) : 1;
    frame.lift = std::clamp(unitLift_ > 0 ? unitLift_ * gain : kWithoutNoise * fineness, 1e-6f, 0.5f);
  }

private:
  /// At an analogue gain of 1, so that it follows a step of the gain at once.
  float unitLift_ = 0;
};

}  // namespace

std::unique_ptr<Algorithm> makeLift() {
  return std::make_unique<Lift>();
}

}  // namespace ispd
