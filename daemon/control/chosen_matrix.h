#pragma once

#include <nlohmann/json_fwd.hpp>

#include "isp/image/sensor_profile.h"

namespace ispd {

/// A colour matrix that is set by hand takes the place of the profile's. `sections` is from
/// the reply to "describe".
void applyChosenMatrix(const nlohmann::json& sections, SensorProfile& sensor);

}  // namespace ispd
