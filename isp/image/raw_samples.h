#pragma once

#include <cstdint>
#include <vector>

#include "isp/image/frame.h"

namespace ispd {

/// The counts of a Bayer or mono frame, row by row, unpacked and shifted on the host.
std::vector<uint16_t> unpackRaw(const FrameView& frame);

}  // namespace ispd
