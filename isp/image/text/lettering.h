#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "isp/base/geometry.h"

namespace ispd {

struct Lettering {
  std::string font;  ///< A family and a style, as Pango names them: "Sans Bold".
  int pixels = 0;    ///< The font's size.
  int margin = 0;    ///< What stays free on each side.
  bool alignRight = false;
};

/// Draws plain UTF-8 text at the top of `coverage`, which has a byte for each pixel of `size`, and returns
/// the rows that it took, with the margins. Long text is wrapped, and ends in an ellipsis if it still does
/// not fit. Throws InputError if the text is not UTF-8 or there is no font. Any thread may call it.
int drawText(const std::string& text, const Lettering& lettering, Size size, std::span<uint8_t> coverage);

}  // namespace ispd
