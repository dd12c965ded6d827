#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "daemon/base/clock.h"
#include "daemon/control/client.h"
#include "daemon/tune/calibration_relay.h"
#include "daemon/tune/http.h"

namespace ispd::tune {

/// Serves the page, and relays its requests to the service's socket, reconnecting as needed. Thread-safe.
class Site {
public:
  explicit Site(std::string socketPath) : socketPath_(std::move(socketPath)) {}

  void warnIfAbsent() const;
  Response answer(std::string_view resource, const Request& request);
  /// Ends the watches that no page has asked for a frame of lately. Call it a few times a second.
  void dropIdleWatches();

private:
  struct Watcher {
    std::mutex mutex;
    std::unique_ptr<ControlClient> client;
    Clock::time_point lastUse;
  };

  Response frame(const Fields& query);
  Response command(const std::string& body);

  std::string socketPath_;
  CalibrationRelay calibrations_;
  /// One for each look, so that two pages do not keep replacing each other's watch.
  std::array<Watcher, 5> watchers_;
};

}  // namespace ispd::tune
