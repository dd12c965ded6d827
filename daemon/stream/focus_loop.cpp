#include "daemon/stream/focus_loop.h"

#include <utility>

namespace ispd {

FocusLoop::FocusLoop(Source& source, const StreamInfo& stream, std::optional<float> position)
    : source_(source),
      own_(source.autofocus()),
      firstPosition_(position),
      status_{.position = stream.lensPosition.value_or(0)} {}

void FocusLoop::configure(const FocusSettings& settings) {
  if (settings_ == settings)
    return;
  const std::optional<FocusSettings> before = std::exchange(settings_, settings);
  const bool manual = settings.mode == FocusSettings::Mode::Manual;
  if (!manual && before && before->mode == settings.mode && before->region == settings.region)
    return;
  if (own_) {
    own_->configure(settings);
    return;
  }
  status_.state = manual ? FocusStatus::State::Manual : FocusStatus::State::Waiting;
  const std::optional<float> first = std::exchange(firstPosition_, std::nullopt);
  if (const std::optional<float> position = manual && settings.position ? settings.position : first)
    moveTo(*position);
}

void FocusLoop::searchAgain() {
  if (!settings_ || settings_->mode == FocusSettings::Mode::Manual)
    return;
  if (own_)
    own_->searchAgain();
  status_.state = FocusStatus::State::Searching;
}

void FocusLoop::send(const SensorRequest& request) {
  if (!request.lens || !lensToDrive())
    return;
  status_.state = request.lens->state;
  moveTo(request.lens->position);
}

std::optional<FocusStatus> FocusLoop::lensToDrive() const {
  return own_ || status_.state == FocusStatus::State::Manual ? std::nullopt : std::optional(status_);
}

void FocusLoop::moveTo(float position) {
  status_.position = position;
  source_.moveLens(position);
}

}  // namespace ispd
