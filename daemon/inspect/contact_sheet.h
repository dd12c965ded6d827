#pragma once

#include <string>

#include "daemon/inspect/sample_survey.h"

namespace ispd {

/// Draws the frame in each Bayer order, labelled with the format's name, or once if it is mono. `black` is
/// in counts. It needs no compute device.
void writeContactSheet(const std::string& path, const Mosaic& mosaic, float black);

}  // namespace ispd
