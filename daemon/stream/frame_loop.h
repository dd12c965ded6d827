#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "daemon/settings/job.h"
#include "daemon/stream/clip_pipelines.h"

namespace ispd {

/// Moves frames from the source to the open sinks as fast as they go, until the stream ends, the limit is
/// reached or a stop is requested. Every frame that was read goes to the sinks, and then to `observe`.
/// Returns how many there were.
uint64_t runFrameLoop(Source& source, ClipPipelines& pipelines, std::span<const Output> outputs,
                      std::optional<uint64_t> frameLimit, const std::function<void(const Result&)>& observe);

/// A stop ends the stream, whatever it did to the read.
std::optional<FrameMetadata> readUnlessStopped(Source& source, std::span<uint8_t> frame);

}  // namespace ispd
