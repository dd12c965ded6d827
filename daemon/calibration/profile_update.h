#pragma once

#include "daemon/base/stream_info.h"
#include "daemon/sensors/profile_file.h"
#include "isp/calibration/calibration.h"

namespace ispd {

/// Changes only the parts that were measured: the others may be for frames of another size. It may add
/// warnings to the result.
void addToProfile(ProfileFile& file, calibration::Calibration& result, const StreamInfo& stream);

}  // namespace ispd
