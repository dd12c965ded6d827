#include "daemon/stream/day_night_loop.h"

#include <algorithm>
#include <utility>

#include "isp/base/log.h"
#include "isp/control/algorithm.h"

namespace ispd {

DayNightLoop::DayNightLoop(const DayNightSection& section, NightHardware::LineRequester requestLine)
    : wiring_(section.wiring), requestLine_(std::move(requestLine)), switch_(wiring_.hasFilter()) {
  switch_.configure(section.switching);
}

bool DayNightLoop::drive(bool ready) {
  const bool night = isNight() && (ready || drivenToNight_);
  if (std::exchange(drivenToNight_, night) != night)
    log::info("it is {}", night ? "night" : "day");
  setHardware({.filterIn = !night, .lampOn = night});
  return night;
}

void DayNightLoop::observe(const AmbientLight& light, const FrameMetadata& frame) {
  // The switch takes it that the filter and the lamp have done as it said.
  if (drivenToNight_ == isNight())
    switch_.update(light, frame.timestampNs);
}

void DayNightLoop::pause() {
  switch_.restart();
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
