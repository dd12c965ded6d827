#pragma once

#include <optional>
#include <string>

#include "daemon/base/clock.h"
#include "daemon/sources/source.h"
#include "isp/control/algorithm.h"

namespace ispd {

/// Takes AE's requests to the sensor of one stream. A camera starts where it left off, so that its first
/// frames are right.
class ExposureLoop {
public:
  static bool isNeeded(const StreamInfo& stream, const ExposureSettings& settings) {
    return stream.exposure && settings.mode == ExposureSettings::Mode::Auto;
  }

  /// Before the source is started. The exposure is remembered in `folder`, unless that is empty.
  ExposureLoop(Source& source, const StreamInfo& stream, const ExposureSettings& settings,
               const std::string& folder);
  ExposureLoop(const ExposureLoop&) = delete;
  ExposureLoop& operator=(const ExposureLoop&) = delete;
  ~ExposureLoop() { remember(); }

  void send(const SensorRequest& request);
  /// Sets the sensor to an exposure that is not AE's, and is not remembered. With nothing, back to AE's last.
  void hold(const std::optional<ExposureRequest>& exposure);
  /// The exposure last sent; 0 before the first.
  float requested() const { return requested_.total(); }

private:
  void remember();

  Source& source_;
  std::string path_;
  ExposureRequest requested_;
  std::optional<ExposureRequest> held_;
  float remembered_ = 0;
  Clock::time_point nextSave_;
};

}  // namespace ispd
