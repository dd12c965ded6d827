#pragma once

#include "daemon/files/output_file.h"
#include "isp/motion/measurements.h"

namespace ispd {

/// Middlebury's .flo.
void writeFlo(OutputFile& file, const FlowField& field);

/// A PNG in Middlebury's colours: the hue is the direction, and white is still. Returns the length in pixels
/// that has full saturation; the few vectors beyond it are darker.
float writeColorWheel(OutputFile& file, const FlowField& field);

/// A grey PNG, in 8-bit levels.
void writeResidualMap(OutputFile& file, const FlowField& field);

}  // namespace ispd
