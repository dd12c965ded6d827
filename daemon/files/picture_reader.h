#pragma once

#include "daemon/files/container.h"
#include "daemon/files/frame_reader.h"
#include "daemon/files/input_file.h"

namespace ispd {

/// PNG, PNM or JPEG pictures, one after another. Grey ones hold sensor counts if a raw format is stated.
std::unique_ptr<FrameReader> makePictureReader(InputFile file, Container container,
                                               const StatedLayout& stated);

}  // namespace ispd
