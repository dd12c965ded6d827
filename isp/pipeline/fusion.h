#pragma once

#include "isp/pipeline/graph.h"

namespace ispd {

/// Drops the passes that no output depends on.
void prune(Graph& graph);

/// Moves each pass that only converts into the store of the pass before it, or, for raw data, into the load
/// of the pass after.
void fuse(Graph& graph);

}  // namespace ispd
