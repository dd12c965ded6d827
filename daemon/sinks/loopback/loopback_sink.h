#pragma once

#include <memory>

#include "daemon/sinks/sink.h"

namespace ispd {

/// Frames to a v4l2loopback device, which other programs open as a camera.
std::unique_ptr<Sink> makeLoopbackSink();

}  // namespace ispd
