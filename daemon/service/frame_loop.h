#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "daemon/service/job.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

struct LoopOptions {
  /// With it, frames go in at this rate and each result goes out at once. Without it, the pipeline is kept
  /// full.
  std::optional<Fraction> pace;
  std::optional<uint64_t> frameLimit;
  /// Sees each result after the sinks.
  std::function<void(const Result&)> observe;
};

/// Moves frames from the source to the open sinks until the stream ends, the limit is reached or a stop is
/// requested. Every frame that was read is delivered. Returns how many there were.
uint64_t runFrameLoop(Source& source, Pipeline& pipeline, std::span<const Output> outputs,
                      const LoopOptions& options);

}  // namespace ispd
