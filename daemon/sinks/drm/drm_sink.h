#pragma once

#include <memory>

#include "daemon/sinks/sink.h"

namespace ispd {

/// Frames straight to a screen, with no desktop.
std::unique_ptr<Sink> makeDrmSink();

}  // namespace ispd
