#pragma once

#include "daemon/files/frame_reader.h"
#include "daemon/files/input_file.h"

namespace ispd {

/// The active area of a Bayer or monochrome DNG, with its levels and colour. A build without DNG support
/// throws InputError.
std::unique_ptr<FrameReader> makeDngReader(InputFile& file);

}  // namespace ispd
