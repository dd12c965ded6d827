#pragma once

#include "daemon/files/input_file.h"
#include "daemon/files/output_file.h"
#include "isp/motion/measurements.h"

namespace ispd {

/// The columns that a header names x and y, or without a header the first two. There is at least one point.
/// Throws InputError, with the line.
std::vector<Position> readPoints(InputFile& file);

void writeTracks(OutputFile& file, std::span<const Track> tracks);

}  // namespace ispd
