#pragma once

#include <map>
#include <mutex>
#include <nlohmann/json_fwd.hpp>

#include "daemon/control/client.h"
#include "daemon/tune/http.h"

namespace ispd::tune {

/// Passes the page's calibrations to the service, and keeps each subject's last report. Thread-safe.
class CalibrationRelay {
public:
  /// The service's reply, with its picture's address in place of the picture.
  nlohmann::json calibrate(ControlClient& client, const nlohmann::json& message);
  Response report(const Fields& query) const;

  /// The model's profile, as a file to download.
  static Response profile(ControlClient& client);

private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> jpegs_;
  int count_ = 0;
};

}  // namespace ispd::tune
