#include "isp/control/day_night.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "isp/base/error.h"

namespace ispd {
namespace {

/// AmbientLight::redAndBlue in visible light. Warm light gains in red what it loses in blue.
constexpr float kVisibleColor = 0.58f;

}  // namespace

Params DayNightSettings::params() {
  return {{"mode",
           &mode,
           {"auto", "day", "night"},
           "`auto` goes by the light, and is the default once a file has this section."},
          {"night_below_lux", &nightBelowLux, {0.001, 10000}, "Night begins under this much visible light."},
          {"day_above_lux", &dayAboveLux, {0.001, 100000}, "Day begins over this much."},
          {"night_after_s", &nightAfterSeconds, {0, 3600}, "How long it must have been dark."},
          {"day_after_s",
           &dayAfterSeconds,
           {0, 3600},
           "How long it must have been light; longer than a car takes."}};
}

void DayNightSettings::validate() const {
  // The light is measured differently by day and by night, so a narrower gap would flap.
  constexpr float kLeastGap = 1.5f;
  if (dayAboveLux < kLeastGap * nightBelowLux * 0.999f)
    throw InputError("day_above_lux ({}) must be at least {} times night_below_lux ({})", dayAboveLux,
                     kLeastGap, nightBelowLux);
}

void DayNightSwitch::Period::add(float frameSeconds) {
  constexpr int kLongEnough = 1000;
  seconds += frameSeconds;
  frames = std::min(frames + 1, kLongEnough);
}

void DayNightSwitch::configure(const DayNightSettings& settings) {
  using enum DayNightSettings::Mode;
  if (std::exchange(settings_, settings).mode != Auto && settings.mode == Auto)
    sinceStart_ = Period{};
  if (settings.mode != Auto && night_ != (settings.mode == Night))
    switchTo(!night_);
}

void DayNightSwitch::restart() {
  sinceStart_ = Period{};
  lastTimestampNs_.reset();
  heldSeconds_ = clippedSeconds_ = 0;
}

void DayNightSwitch::switchTo(bool night) {
  night_ = night;
  sinceSwitch_ = {};
  heldSeconds_ = clippedSeconds_ = 0;
  lampLux_.reset();
  dayIsOnTrial_ = !night;
  if (dayIsOnTrial_)
    sinceStart_ = Period{};
}

void DayNightSwitch::update(const AmbientLight& light, int64_t timestampNs) {
  // A camera's clock may stand still or jump.
  const double sinceLast = (static_cast<double>(timestampNs) - lastTimestampNs_.value_or(timestampNs)) / 1e9;
  const auto seconds = static_cast<float>(sinceLast > 0 ? std::min(sinceLast, 1.0) : 1.0 / 30);
  lastTimestampNs_ = timestampNs;
  sinceSwitch_.add(seconds);
  if (!sinceSwitch_.isOver(kSettling))
    return;
  if (!night_)
    lastOfDay_ = light;
  else if (!lampLux_)
    learnLamp(light);
  // A car may have been passing then.
  else if (!sinceSwitch_.isOver(kLearning) && light.lux + lastOfDay_.lux < 0.97f * colorLearntAtLux_)
    learnInfraredColor(light);
  if (!isAutomatic())
    return;

  // Under a manual exposure a frame can stay clipped, and then only a day on trial tells the sun from the
  // lamp.
  constexpr float kLongerThanAeTakes = 5;
  constexpr float kBetweenTrials = 600;
  clippedSeconds_ = night_ && light.clipped && light.isMetered() ? clippedSeconds_ + seconds : 0;
  if (clippedSeconds_ > std::max(settings_.dayAfterSeconds, wasFooled_ ? kBetweenTrials : kLongerThanAeTakes))
    return switchTo(false);

  float lux = visibleLux(light);
  if (night_ && light.isMetered()) {
    // What passed by when the lamp came on is forgotten. What comes near it later sends more of it back.
    constexpr float kForgettingSeconds = 10;
    const float lamp = lampLux_.value_or(0);
    lampLux_ = lamp - std::max(lamp - lux, 0.0f) * seconds / kForgettingSeconds;
    lux -= 1.25f * lamp;
  }
  if (sinceStart_) {
    sinceStart_->add(seconds);
    if (decideAtStart(light, lux))
      return;
  }
  // Cars that pass now and then must neither bring the day, nor put the night off for ever.
  if (night_)
    heldSeconds_ = lux > settings_.dayAboveLux ? heldSeconds_ + seconds : 0;
  else
    heldSeconds_ = std::max(heldSeconds_ + (lux < settings_.nightBelowLux ? seconds : -seconds), 0.0f);
  if (heldSeconds_ > (night_ ? settings_.dayAfterSeconds : settings_.nightAfterSeconds))
    switchTo(!night_);
}

/// Returns whether it has switched.
bool DayNightSwitch::decideAtStart(const AmbientLight& light, float lux) {
  // AE has done what it can by then, so a reading that is still unsure is as good as it gets.
  constexpr Period kPatience{2, 30};
  const float threshold = night_ ? settings_.dayAboveLux : settings_.nightBelowLux;
  if (!sinceStart_->isOver(kPatience) && (light.clipped || std::abs(lux - threshold) < light.error))
    return false;
  sinceStart_.reset();
  const bool trial = std::exchange(dayIsOnTrial_, false);
  if (night_ == (lux <= threshold))
    return false;
  wasFooled_ = wasFooled_ || trial;
  switchTo(!night_);
  return true;
}

void DayNightSwitch::learnInfraredColor(const AmbientLight& light) {
  colorLearntAtLux_ = light.lux;
  const float added = light.lux - lastOfDay_.lux;
  if (lastOfDay_.isMetered() && added > lastOfDay_.lux) {
    const float color = (light.lux * light.redAndBlue - lastOfDay_.lux * lastOfDay_.redAndBlue) / added;
    infraredColor_ = std::clamp(color, 1.0f, 1.5f);
  }
}

void DayNightSwitch::learnLamp(const AmbientLight& light) {
  learnInfraredColor(light);
  // The step may also be a light that someone has just switched on, so colour is trusted until it fails.
  const bool needed = light.redAndBlue == 0 || wasFooled_;
  lampLux_ = needed && lastOfDay_.isMetered() ? std::max(visibleLux(light) - lastOfDay_.lux, 0.0f) : 0;
}

float DayNightSwitch::visibleLux(const AmbientLight& light) const {
  // A file may not say how it was exposed. Then only its colour tells.
  if (!light.isMetered())
    return light.infrared ? 0 : 2 * settings_.dayAboveLux;
  if (light.clipped && !night_)
    return std::max(light.lux, settings_.dayAboveLux);
  if (light.redAndBlue == 0 || (!night_ && (hasFilter_ || !light.infrared)))
    return light.lux;
  // The margin keeps the lamp's light from counting, even from a face right before it.
  constexpr float kMargin = 0.03f;
  const float infrared = infraredColor_ - kMargin;
  return light.lux * std::clamp((infrared - light.redAndBlue) / (infrared - kVisibleColor), 0.0f, 1.0f);
}

}  // namespace ispd
