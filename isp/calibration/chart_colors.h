#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "isp/base/matrix.h"

namespace ispd::calibration {

/// The maker's values for the classic chart, row by row from dark skin, in linear sRGB.
inline std::array<Vector3, 24> chartColors() {
  constexpr std::array<uint32_t, 24> kCodes{0x735244, 0xc29682, 0x627a9d, 0x576c43, 0x8580b1, 0x67bdaa,
                                            0xd67e2c, 0x505ba6, 0xc15a63, 0x5e3c6c, 0x9dbc40, 0xe0a32e,
                                            0x383d96, 0x469449, 0xaf363c, 0xe7c71f, 0xbb5695, 0x0885a1,
                                            0xf3f3f2, 0xc8c8c8, 0xa0a0a0, 0x7a7a79, 0x555555, 0x343434};
  std::array<Vector3, kCodes.size()> colors{};
  for (size_t i = 0; i < colors.size(); ++i) {
    for (size_t c = 0; c < 3; ++c) {
      const float level = static_cast<float>((kCodes[i] >> (16 - 8 * c)) & 0xff) / 255;
      colors[i][c] = level <= 0.04045f ? level / 12.92f : std::pow((level + 0.055f) / 1.055f, 2.4f);
    }
  }
  return colors;
}

}  // namespace ispd::calibration
