#pragma once

#include <string>

#include "isp/pipeline/plan.h"

namespace ispd::cli {

/// Writes the source of every pass as each family of GPU would get it, for offline compilers, and lists them
/// in passes.json. It needs no device.
void writeKernels(const Plan& plan, const std::string& folder);

}  // namespace ispd::cli
