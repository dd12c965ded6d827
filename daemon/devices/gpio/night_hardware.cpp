#include "daemon/devices/gpio/night_hardware.h"

#include <algorithm>
#include <thread>

#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {

Params NightWiring::params() {
  return allRebuilding({
      {"filter_gpio", &filter,
       "The line that is active while the IR-cut filter is in, such as gpiochip0:17."},
      {"filter_in_gpio", &filterIn, "For a filter that latches: the line whose pulse puts it in."},
      {"filter_out_gpio", &filterOut, "The line whose pulse takes it out."},
      {"filter_pulse_ms", &pulseMs, {1, 800}, "The length of those pulses."},
      {"filter_active_low", &filterActiveLow, "Whether the filter's lines are active when low."},
      {"lamp_gpio", &lamp, "The line that is active while the lamp is on."},
      {"lamp_active_low", &lampActiveLow, "Whether the lamp's line is active when low."},
  });
}

void NightWiring::validate() const {
  if (filterIn.empty() != filterOut.empty())
    throw InputError("a pulsed filter needs both filter_in_gpio and filter_out_gpio");
  if (!filter.empty() && !filterIn.empty())
    throw InputError("give filter_gpio, or else filter_in_gpio and filter_out_gpio, but not all three");
  std::vector<GpioAddress> lines;
  for (const std::string& text : {filter, filterIn, filterOut, lamp}) {
    if (text.empty())
      continue;
    lines.push_back(GpioAddress::parse(text));
    if (std::ranges::count(lines, lines.back()) > 1)
      throw InputError("the line {} is given twice", text);
  }
}

NightHardware::NightHardware(const NightWiring& wiring, State state, const LineRequester& request)
    : pulseMs_(wiring.pulseMs), state_{state.filterIn, false} {
  const auto lineAt = [&](const std::string& text, bool activeLow, bool active) {
    return text.empty() ? nullptr : request(GpioAddress::parse(text), activeLow, active);
  };
  lamp_ = lineAt(wiring.lamp, wiring.lampActiveLow, false);
  filter_ = lineAt(wiring.filter, wiring.filterActiveLow, state.filterIn);
  filterIn_ = lineAt(wiring.filterIn, wiring.filterActiveLow, false);
  filterOut_ = lineAt(wiring.filterOut, wiring.filterActiveLow, false);
  if (filterIn_)
    pulse(state.filterIn ? *filterIn_ : *filterOut_);
  set(state);
}

NightHardware::~NightHardware() {
  try {
    // Most chips keep a line's level after it is released.
    if (lamp_)
      lamp_->set(false);
  } catch (const Error& error) {
    log::warning("the lamp may still be on: {}", error.what());
  }
}

void NightHardware::set(State state) {
  if (lamp_ && state.lampOn != state_.lampOn)
    lamp_->set(state.lampOn);
  state_.lampOn = state.lampOn;

  if (pulse_.valid() && pulse_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    pulse_.get();
  if (pulse_.valid() || state.filterIn == state_.filterIn)
    return;
  if (filter_)
    filter_->set(state.filterIn);
  else if (filterIn_)
    pulse(state.filterIn ? *filterIn_ : *filterOut_);
  state_.filterIn = state.filterIn;
}

void NightHardware::pulse(GpioLine& line) {
  pulse_ = std::async(std::launch::async, [&line, ms = pulseMs_] {
    line.set(true);
    std::this_thread::sleep_for(std::chrono::milliseconds(ms));
    line.set(false);
  });
}

}  // namespace ispd
