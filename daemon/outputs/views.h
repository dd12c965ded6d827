#pragma once

#include <array>
#include <bitset>

#include "daemon/outputs/watch.h"
#include "daemon/settings/job.h"

namespace ispd {

using Views = std::bitset<kViewNames.size()>;
/// Where each view is among a result's frames.
using ViewOutputs = std::array<std::optional<size_t>, kViewNames.size()>;

constexpr size_t indexOf(View view) {
  return static_cast<size_t>(view);
}

/// Adds an output for each view that the device renders. `before` and `motion` line up with `after`.
ViewOutputs addViews(PlannedChain& chain, const FrameFormat& input, Views views);

}  // namespace ispd
