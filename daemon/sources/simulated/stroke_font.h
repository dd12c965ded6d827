#pragma once

#include <string_view>

#include "daemon/sources/simulated/drawing.h"

namespace ispd::simulated {

/// Adds a line of capitals and digits around `centre`. Other characters leave a space.
void addText(Drawing& drawing, std::string_view text, Point centre, float height, Color ink);

}  // namespace ispd::simulated
