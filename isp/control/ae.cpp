// Automatic exposure (AE). Each frame says what it was taken with, so one measurement gives the whole
// exposure that the scene needs, whatever the sensor's delays. The sensor is sent there in one step, a little
// short to keep highlights. The digital gain makes up the difference on every frame, which hides the step.

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "isp/control/algorithm.h"
#include "isp/control/metering.h"
#include "isp/control/wdr.h"

namespace ispd {
namespace {

/// The digital gain that the measured frame needed, if its highlights are `excess` times what they read.
float neededGain(const ControlContext& context, const FrameControls& frame, float excess = 1) {
  return (frame.white - frame.black) *
         estimateGain(*context.statistics, frame.black, frame.balance,
                      context.chain.gain.value_or(ChainSettings::Gain{}).ceiling / excess,
                      context.camera.exposure.metering, localToneAllowance(context, frame));
}

class Ae final : public Algorithm {
public:
  void prepare(const ControlContext& context, FrameControls& frame) override {
    const auto& settings = context.chain.gain;
    if (!settings || settings->gain) {
      whole_ = 0;
      frame.digitalGain = settings ? settings->gain.value_or(1) : 1;
      return;
    }
    constexpr float kBeyondReach = 16;
    // Following a blank frame would make the next real ones flash white.
    if (!context.statistics->isBlank()) {
      const float target = std::min(neededGain(context, frame), kBeyondReach * settings->most) *
                           context.statistics->taken.exposure();
      whole_ = context.camera.lightStep ? target : whole_;
      follow(target);
    }
    frame.digitalGain = std::clamp(whole_ / frame.metadata.exposure(), 1.0f, settings->most);
  }

  void process(const ControlContext& context, const FrameControls& frame, SensorRequest& request) override {
    const ExposureSettings& settings = context.camera.exposure;
    const std::optional<ExposureLimits>& limits = context.camera.limits;
    const float requested = context.camera.requested;
    if (!limits) {
      sensor_ = {};
      return;
    }
    if (sensor_.total == 0 && requested > 0)
      send(requested, splitExposure(requested, *limits, settings));
    // The sensor keeps room for a step in the light, and the digital gain hides that.
    const float step = context.camera.lightStep.value_or(1);
    totalBeforeStep_ = step > 1 && totalBeforeStep_ > 0 ? totalBeforeStep_ : sensor_.total;
    const float most = step > 1 && totalBeforeStep_ > 0
                           ? std::max(totalBeforeStep_ / step, limits->shortestMs * limits->lowestGain)
                           : std::numeric_limits<float>::max();
    const bool settled = hasSettled(frame.metadata);
    if (!settled && !sensor_.sameTotal)
      return;
    constexpr float kFirstGuess = 10;
    const bool blind = frame.metadata.exposureMs <= 0 && sensor_.total == 0;
    const float total = blind ? kFirstGuess : std::min(sensorTarget(context, frame, *limits), most);
    // Trading shutter for gain cannot put a frame off by this much, so it need not delay a jump.
    constexpr float kSurelyLight = 2;
    if (!settled && total < sensor_.total * kSurelyLight && sensor_.total < total * kSurelyLight)
      return;
    const ExposureRequest split = splitExposure(total, *limits, settings, frame.flicker);
    if (split != sensor_.request)
      request.exposure = send(total, split);
    sensor_.total = total;
  }

private:
  /// Slowly, so that the picture does not pump, but quickly after a jump.
  void follow(float target) {
    constexpr float kJump = 0.5f;
    constexpr float kArrived = 0.005f;
    whole_ = whole_ > 0 ? whole_ : target;
    const float error = std::log(target / whole_);
    fastConvergence_ = std::abs(error) > (fastConvergence_ ? kArrived : kJump);
    whole_ *= std::exp((fastConvergence_ ? 0.55f : 0.1f) * error);
  }

  float sensorTarget(const ControlContext& context, const FrameControls& frame,
                     const ExposureLimits& limits) const {
    const float taken = frame.metadata.exposureMs > 0 ? frame.metadata.exposure() : sensor_.request.total();
    // A clipped frame does not tell how bright the scene is, and too dark is the better mistake: it can be
    // measured.
    const float clippingBackoff =
        clippedShare(*context.statistics, context.camera.exposure.metering) > 0.5f ? 0.5f : 1;
    // A clipped window reads as just white, however bright it is. Where local tone mapping can bring the room
    // back, the exposure steps down until the window shows.
    const float excess = highlightsAreClipped(*context.statistics)
                             ? 1 + 0.25f * std::min(localToneAllowance(context, frame), 1.0f)
                             : 1;
    const float wanted = std::clamp(taken * clippingBackoff * neededGain(context, frame, excess) / kHeadroom,
                                    limits.shortestMs * limits.lowestGain,
                                    std::max(limits.longestMs, limits.slowestMs) * limits.highestGain);
    // Small changes are left to the digital gain.
    constexpr float kTolerated = 1.2f;
    const bool near = wanted <= sensor_.total * kTolerated && sensor_.total <= wanted * kTolerated;
    return near ? sensor_.total : wanted;
  }

  ExposureRequest send(float total, const ExposureRequest& request) {
    // Some frames more than any sensor's delay, for a request so small that it changes no register.
    constexpr int kPatience = 10;
    sensor_ = {total, request, sensor_.lastSeen, false, kPatience, total == sensor_.total};
    return sensor_.request;
  }

  /// Around a change, metadata can be a frame off, and the loop would swing if it trusted that.
  bool hasSettled(const FrameMetadata& frame) {
    const ExposureRequest before = std::exchange(sensor_.lastSeen, {frame.exposureMs, frame.analogueGain});
    const bool changing = before.exposureMs > 0 && before != sensor_.lastSeen;
    sensor_.seenChange = sensor_.seenChange || changing;
    sensor_.patience = sensor_.seenChange && !changing ? 0 : std::max(sensor_.patience - 1, 0);
    return sensor_.patience == 0;
  }

  /// Shutter times analogue and digital gain; 0 while the digital gain is given.
  float whole_ = 0;
  bool fastConvergence_ = false;
  float totalBeforeStep_ = 0;

  struct {
    float total = 0;  ///< The exposure last aimed for; 0 before the first.
    ExposureRequest request;
    ExposureRequest lastSeen;
    bool seenChange = false;
    int patience = 0;
    bool sameTotal = false;  ///< The request only trades shutter for gain.
  } sensor_;
};

}  // namespace

std::unique_ptr<Algorithm> makeAe() {
  return std::make_unique<Ae>();
}

}  // namespace ispd
