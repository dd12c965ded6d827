// Automatic white balance (AWB) finds the gains that make grey neutral, and from them the light's colour
// temperature, by which the CCM and the LSC table are chosen. Gains from the user or a DNG come first.
// Measured gains follow the light and not the things in it, and are kept while a frame says nothing.

#include <algorithm>
#include <cmath>
#include <memory>

#include "isp/control/algorithm.h"
#include "isp/control/balance.h"

namespace ispd {
namespace {

bool isFocusing(const CameraSettings& camera) {
  using enum FocusStatus::State;
  return camera.lens && (camera.lens->state == Waiting || camera.lens->state == Searching);
}

/// The light's colour over time.
class LightTracker {
public:
  /// Called once a frame. Nothing until a frame has told of the light.
  std::optional<Chroma> follow(const ControlContext& context, const FrameControls& frame) {
    if (!light_ || ++frames_ % kInterval == 0)
      look(zoneColors(*context.statistics, frame.black, frame.sensorNoise, frame.shading),
           context.sensor.ctCurve, isFocusing(context.camera));
    if (light_)
      light_ = {ease(light_->red, target_.red), ease(light_->blue, target_.blue)};
    return light_;
  }

private:
  /// Frames from one estimate to the next. Easing is slower than this, so more would only cost time.
  static constexpr unsigned kInterval = 4;

  void look(const ZoneColors& zones, const ByTemperature<WhitePoint>& ctCurve, bool blurred) {
    // A blank picture is most often something just before the lens. If it stays, it is all there is to go by.
    constexpr unsigned kBlankFrames = 90;
    const SceneChange change = changeBetween(reference_, zones);
    blankFrames_ = isBlank(zones) ? std::min(blankFrames_ + kInterval, kBlankFrames) : 0;
    if (light_ && blankFrames_ > 0 && blankFrames_ < kBlankFrames)
      return;
    const std::optional<Chroma> estimate = estimateLight(zones, ctCurve);
    if (!estimate)
      return;
    // Blur hides the small greys, so an estimate from before AF came to rest is not one to hold on to.
    if (change == SceneChange::Light || referenceBlurred_) {
      reference_ = zones;
      referenceBlurred_ = blurred;
      target_ = *estimate;
    } else {
      // What has come to stay is taken in over some hundreds of frames.
      target_ = target_ + (*estimate - target_) * (change == SceneChange::Things ? 0.01f : 0.5f);
    }
    light_ = light_.value_or(target_);
  }

  std::optional<Chroma> light_;
  Chroma target_;
  ZoneColors reference_{};  ///< The picture when the light last changed.
  bool referenceBlurred_ = false;
  unsigned frames_ = 0;
  unsigned blankFrames_ = 0;
};

class Awb final : public Algorithm {
public:
  void prepare(const ControlContext& context, FrameControls& frame) override {
    const auto& settings = context.chain.balance;
    if (!settings) {
      tracker_.reset();
      frame.balance = {1, 1, 1};
      frame.kelvin = kUsualKelvin;
      return;
    }
    const SensorProfile& sensor =
        context.sensor.sourceOf(&SensorProfile::PerFrame::balance, frame.metadata.sensor);
    const std::optional<Vector3> fixed = settings->gains ? settings->gains : sensor.balance;
    if (fixed)
      tracker_.reset();
    const Vector3 gains = fixed ? *fixed : measure(context, frame);
    // A gain under 1 would pull its channel down from saturation, and tint the highlights.
    const float least = std::ranges::min(gains);
    frame.balance = {gains[0] / least, gains[1] / least, gains[2] / least};
    frame.kelvin = temperatureOf(gains, context.sensor.ctCurve);
  }

private:
  Vector3 measure(const ControlContext& context, const FrameControls& frame) {
    if (!tracker_)
      tracker_.emplace();
    if (const std::optional<Chroma> light = tracker_->follow(context, frame))
      return {std::exp(-light->red), 1, std::exp(-light->blue)};
    const ByTemperature<WhitePoint>& ctCurve = context.sensor.ctCurve;
    const WhitePoint usual = ctCurve.empty() ? WhitePoint{} : ctCurve.at(kUsualKelvin).from;
    return {1 / usual.red, 1, 1 / usual.blue};
  }

  std::optional<LightTracker> tracker_;  ///< Empty while the gains are given.
};

}  // namespace

std::unique_ptr<Algorithm> makeAwb() {
  return std::make_unique<Awb>();
}

}  // namespace ispd
