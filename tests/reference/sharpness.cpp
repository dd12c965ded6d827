#include "tests/reference/sharpness.h"

#include <algorithm>
#include <cmath>

namespace ispd::reference {

FocusCell measureFocus(const Raster& mosaic, int greenX, int left, int top) {
  constexpr int kSide = 8;
  constexpr double kCount = kSide * kSide;
  const auto green = [&](int kind, int x, int y) {
    return mosaic(left + 2 * x + (greenX + kind) % 2, top + 2 * y + kind);
  };
  FocusCell cell;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      cell.peak = std::max(cell.peak, std::min(green(0, x, y), green(1, x, y)));
      for (int kind = 0; kind < 2; ++kind) {
        const double here = green(kind, x, y);
        const double right = green(kind, x + 1, y);
        const double below = green(kind, x, y + 1);
        const double step = std::hypot(right - here, below - here);
        cell.least = std::min({cell.least, here, right, below});
        cell.level += here / (2 * kCount);
        cell.energy[kind] += step * step / (2 * kCount);
        cell.across[kind] += (x < kSide / 2 ? -here : here) / (kCount / 2);
        cell.down[kind] += (y < kSide / 2 ? -here : here) / (kCount / 2);
      }
    }
  }
  return cell;
}

}  // namespace ispd::reference
