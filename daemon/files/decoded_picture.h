#pragma once

#include <cstdint>
#include <vector>

#include "daemon/files/frame_reader.h"

namespace ispd {

/// Grey or RGB samples as a picture file holds them: bytes, or little-endian words if maxValue needs them.
struct DecodedPicture {
  FrameFormat format;
  int maxValue = 0;
  std::vector<uint8_t> bytes;

  /// Checks the size, and leaves the bytes empty.
  static DecodedPicture describe(const std::string& fileName, Size size, bool color, int maxValue) {
    const bool wide = maxValue > UINT8_MAX;
    const FrameFormat format{PixelFormat::named(color ? (wide ? "RGB48" : "RGB24") : (wide ? "Y16" : "GREY")),
                             size};
    validateFormatOf(fileName, format);
    return {format, maxValue, {}};
  }
};

}  // namespace ispd
