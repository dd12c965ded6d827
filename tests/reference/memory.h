#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/reference/raster.h"

namespace ispd::reference {

/// A frame in memory, as V4L2 documents its pixel format.
struct Memory {
  std::string format;
  int width = 0;
  int height = 0;
  int stride = 0;  ///< 0 for no padding.
  int shift = 0;
  bool limited = false;
};

/// Rounds and saturates. Bits that hold no sample get a pattern, which no reader may depend on.
std::vector<uint8_t> pack(const Memory& memory, const Planes& picture);
Planes unpack(const Memory& memory, std::span<const uint8_t> bytes);

}  // namespace ispd::reference
