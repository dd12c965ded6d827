#include "daemon/sources/libcamera/handler_autofocus.h"

#include <libcamera/control_ids.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ispd {

namespace lc = libcamera;

bool HandlerAutofocus::isAmong(const lc::ControlInfoMap& controls) {
  return controls.count(&lc::controls::AfMode) > 0 && controls.count(&lc::controls::LensPosition) > 0;
}

HandlerAutofocus::HandlerAutofocus(const lc::ControlInfoMap& controls, const lc::Rectangle& sensorArea,
                                   lc::ControlList& unsent)
    : unsent_(unsent),
      sensorArea_(sensorArea),
      farthestDioptres_(controls.at(&lc::controls::LensPosition).min().get<float>()),
      nearestDioptres_(controls.at(&lc::controls::LensPosition).max().get<float>()) {}

void HandlerAutofocus::configure(const FocusSettings& settings) {
  using namespace lc::controls;
  constexpr std::array kModes{AfModeContinuous, AfModeAuto, AfModeManual};
  mode_ = settings.mode;
  resumesContinuous_ = false;
  unsent_.set(AfMode, kModes.at(static_cast<size_t>(mode_)));
  unsent_.set(AfMetering, settings.region.empty() ? AfMeteringAuto : AfMeteringWindows);
  if (const std::vector<float>& region = settings.region; !region.empty()) {
    const auto across = [&](float share) { return static_cast<unsigned>(share * sensorArea_.width); };
    const auto down = [&](float share) { return static_cast<unsigned>(share * sensorArea_.height); };
    const std::array windows{lc::Rectangle(sensorArea_.x + static_cast<int>(across(region[0])),
                                           sensorArea_.y + static_cast<int>(down(region[1])),
                                           across(region[2]), down(region[3]))};
    unsent_.set(AfWindows, lc::Span<const lc::Rectangle>(windows));
  }
  if (mode_ == FocusSettings::Mode::Once)
    unsent_.set(AfTrigger, AfTriggerStart);
  if (mode_ == FocusSettings::Mode::Manual && settings.position)
    unsent_.set(LensPosition, std::lerp(farthestDioptres_, nearestDioptres_, *settings.position));
}

void HandlerAutofocus::searchAgain() {
  unsent_.set(lc::controls::AfMode, lc::controls::AfModeAuto);
  unsent_.set(lc::controls::AfTrigger, lc::controls::AfTriggerStart);
  resumesContinuous_ = mode_ == FocusSettings::Mode::Continuous;
}

void HandlerAutofocus::follow(const lc::ControlList& metadata) {
  using enum FocusStatus::State;
  if (resumesContinuous_ && !unsent_.contains(lc::controls::AfMode.id())) {
    unsent_.set(lc::controls::AfMode, lc::controls::AfModeContinuous);
    resumesContinuous_ = false;
  }
  const int32_t state = metadata.get(lc::controls::AfState).value_or(lc::controls::AfStateIdle);
  status_.state = mode_ == FocusSettings::Mode::Manual     ? Manual
                  : state == lc::controls::AfStateScanning ? Searching
                  : state == lc::controls::AfStateFocused  ? Focused
                  : state == lc::controls::AfStateFailed   ? Failed
                                                           : Waiting;
  if (const auto dioptres = metadata.get(lc::controls::LensPosition);
      dioptres && nearestDioptres_ > farthestDioptres_)
    status_.position =
        std::clamp((*dioptres - farthestDioptres_) / (nearestDioptres_ - farthestDioptres_), 0.0f, 1.0f);
}

}  // namespace ispd
