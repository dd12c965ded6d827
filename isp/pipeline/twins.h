#pragma once

#include "isp/pipeline/graph.h"

namespace ispd {

/// Makes one launch of two passes that differ only in their buffers and do not wait for each other, such as
/// a level of the flow in both directions. Small levels leave most of a GPU idle, so the second is nearly
/// free.
void pairTwins(Graph& graph);

}  // namespace ispd
