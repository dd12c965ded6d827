#pragma once

#include "daemon/files/decoded_picture.h"
#include "daemon/files/input_file.h"

namespace ispd {

/// Reads one picture, and not a byte more.
DecodedPicture decodeJpeg(InputFile& file);

}  // namespace ispd
