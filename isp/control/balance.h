#pragma once

#include <optional>

#include "isp/control/awb_zones.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

/// The colour that grey has in one frame. `ctCurve` narrows the search where it is known. Nothing if the
/// picture is black or clipped, or holds nothing like a grey.
std::optional<Chroma> estimateLight(const ZoneColors& zones, const ByTemperature<WhitePoint>& ctCurve = {});

/// Infrared light passes all three filters about alike, so its colour is close to no cast at all.
bool couldBeInfrared(Chroma color);

/// The colour temperature of the light that needs these gains. Without `ctCurve` it is a typical sensor's.
float temperatureOf(const Vector3& gains, const ByTemperature<WhitePoint>& ctCurve);

}  // namespace ispd
