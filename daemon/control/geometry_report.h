#pragma once

#include <nlohmann/json_fwd.hpp>

#include "isp/image/output_format.h"

namespace ispd {

/// Where the chain's picture lies in the source's frame, and the other way, as two grids.
nlohmann::json geometryReport(const PictureInfo& picture, Size frame);

}  // namespace ispd
