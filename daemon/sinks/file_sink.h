#pragma once

#include <memory>

#include "daemon/sinks/sink.h"

namespace ispd {

/// Frames to a file, a numbered sequence or a pipe: Y4M, PNG, PNM or headerless.
std::unique_ptr<Sink> makeFileSink();

}  // namespace ispd
