#pragma once

#include "isp/image/output_format.h"
#include "isp/pipeline/planner.h"

namespace ispd {

/// Scales, converts and packs the planner's picture into a new output buffer, which it returns.
int addOutputTail(Planner& planner, const OutputFormat& output);

}  // namespace ispd
