#include "daemon/stream/day_night_loop.h"

#include <algorithm>
#include <utility>

#include "isp/base/log.h"
#include "isp/control/algorithm.h"

namespace ispd {
namespace {

/// The longest that a new exposure takes to show, through libcamera's queue of requests.
constexpr int kExposureDelayFrames = 6;
/// For the frames that are on their way, and for a filter to move.
constexpr int kLightStepFrames = 10;

}  // namespace

DayNightLoop::DayNightLoop(const DayNightSection& section, NightHardware::LineRequester requestLine)
    : wiring_(section.wiring), requestLine_(std::move(requestLine)), switch_(wiring_.hasFilter()) {
  switch_.configure(section.switching);
}

bool DayNightLoop::drive(bool ready) {
  const bool hasRoom = !streaming_ || framesMakingRoom_ >= kExposureDelayFrames;
  const bool night = isNight() && (drivenToNight_ || (ready && hasRoom));
  framesMakingRoom_ = isNight() && !night && ready ? framesMakingRoom_ : 0;
  if (std::exchange(drivenToNight_, night) != night) {
    log::info("it is {}", night ? "night" : "day");
    framesUntilSteady_ = streaming_ ? kLightStepFrames : 0;
  }
  setHardware({.filterIn = !night, .lampOn = night});
  return night;
}

std::optional<float> DayNightLoop::lightStep() const {
  // As much as the digital gain can make up for.
  constexpr float kLampStep = 8;
  if (framesMakingRoom_ == 0 && framesUntilSteady_ == 0)
    return std::nullopt;
  return isNight() ? kLampStep : 1;
}

void DayNightLoop::observe(const AmbientLight& light, const FrameMetadata& frame) {
  streaming_ = true;
  framesUntilSteady_ = std::max(framesUntilSteady_ - 1, 0);
  // The switch takes it that the filter and the lamp have done as it said.
  if (drivenToNight_ == isNight())
    switch_.update(light, frame.timestampNs);
  framesMakingRoom_ += isNight() && !drivenToNight_ ? 1 : 0;
}

void DayNightLoop::pause() {
  switch_.restart();
  streaming_ = false;
  framesMakingRoom_ = framesUntilSteady_ = 0;
  if (hardware_)
    setHardware({.filterIn = !drivenToNight_, .lampOn = false});
}

void DayNightLoop::setHardware(NightHardware::State state) try {
  if (wiring_.empty() || (!hardware_ && Clock::now() < retry_.due()))
    return;
  if (hardware_)
    hardware_->set(state);
  else
    hardware_.emplace(wiring_, state, requestLine_);
  retry_.worked();
} catch (const Error& error) {
  hardware_.reset();
  retry_.failed(error.what());
}

AmbientLight rehearse(Pipeline& pipeline, std::span<const uint8_t> frame, const FrameMetadata& metadata) {
  const std::vector<uint8_t> kept(frame.begin(), frame.end());
  const auto fillInput = [&] {
    const std::span<uint8_t> input = pipeline.inputBuffer();
    std::copy_n(kept.begin(), std::min(kept.size(), input.size()), input.begin());
  };
  fillInput();
  pipeline.submit(metadata);
  const AmbientLight light = pipeline.lastControls().ambient;
  pipeline.endClip();
  while (pipeline.pending())
    pipeline.receive();
  fillInput();
  return light;
}

}  // namespace ispd
