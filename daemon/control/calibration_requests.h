#pragma once

#include <nlohmann/json_fwd.hpp>

#include "daemon/stream/remote.h"

/// The "calibrate" and "profile" requests.
namespace ispd {

/// Throws InputError.
CalibrationRequest calibrationRequestOf(const nlohmann::json& request);
/// The bytes of the report's picture are to follow it.
nlohmann::json calibrationReport(const LiveCalibration& outcome);
nlohmann::json profileReport(const ModelProfile& profile);

}  // namespace ispd
