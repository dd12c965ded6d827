#pragma once

#include <span>
#include <vector>

#include "isp/pipeline/graph.h"

namespace ispd {

/// The earlier passes that must finish before one starts: those that write what it uses in the same tick, or
/// use what it writes.
std::vector<int> passesBefore(std::span<const Pass> passes, size_t index);

}  // namespace ispd
