#pragma once

#include <functional>
#include <future>

#include "daemon/devices/gpio/gpio_line.h"
#include "isp/base/param.h"

namespace ispd {

/// How the IR-cut filter and the lamp are connected. Each line is a GpioAddress, or empty.
struct NightWiring {
  std::string filter;
  std::string filterIn;
  std::string filterOut;
  int pulseMs = 200;
  bool filterActiveLow = false;
  std::string lamp;
  bool lampActiveLow = false;

  Params params();
  /// Throws InputError.
  void validate() const;
  bool hasFilter() const { return !filter.empty() || !filterIn.empty(); }
  bool empty() const { return !hasFilter() && lamp.empty(); }
};

/// Holds the lines of the filter and the lamp, and leaves the lamp off when it is destroyed.
class NightHardware {
public:
  using LineRequester =
      std::function<std::unique_ptr<GpioLine>(const GpioAddress&, bool activeLow, bool active)>;

  struct State {
    bool filterIn = true;
    bool lampOn = false;

    bool operator==(const State&) const = default;
  };

  /// A pulsed filter is moved to its place, since it stays wherever it was left. Throws Error.
  NightHardware(const NightWiring& wiring, State state, const LineRequester& request);
  NightHardware(const NightHardware&) = delete;
  NightHardware& operator=(const NightHardware&) = delete;
  ~NightHardware();

  /// Never waits: a pulse that has to follow another is left to a later call. Throws Error.
  void set(State state);

private:
  void pulse(GpioLine& line);

  int pulseMs_;
  State state_;
  std::unique_ptr<GpioLine> filter_;
  std::unique_ptr<GpioLine> filterIn_;
  std::unique_ptr<GpioLine> filterOut_;
  std::unique_ptr<GpioLine> lamp_;
  /// A thread ends each pulse, since a coil overheats if the frame loop is held up. It is waited for before
  /// the lines go.
  std::future<void> pulse_;
};

}  // namespace ispd
