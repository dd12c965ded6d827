#pragma once

#include <cstdint>
#include <span>

#include "isp/image/pixel_format.h"

namespace ispd::simulated {

/// Lays a row of counts out in `bytes`, of the format's rowBytes(). Spare bits are cleared.
void packRow(const PixelFormat& format, std::span<const uint16_t> counts, std::span<uint8_t> bytes);

}  // namespace ispd::simulated
