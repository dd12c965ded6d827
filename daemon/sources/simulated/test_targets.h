#pragma once

#include "daemon/sources/simulated/drawing.h"

namespace ispd::simulated {

/// The classic 24 patches, evenly lit, standing on the table.
void addColorChart(Drawing& drawing);
Point chartPatchCentre(int column, int row);

/// A framed print on the wall, with a resolution star and ever smaller text.
void addResolutionPrint(Drawing& drawing);

}  // namespace ispd::simulated
