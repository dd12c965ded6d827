#include "tests/reference/statistics.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/raw.h"

namespace ispd::reference {
namespace {

constexpr int kCell = 8;
constexpr double kClip = 0.93;

/// Cells start on a multiple of four pixels.
int cellStart(int index, int count, int size) {
  return static_cast<int>((index + 0.5) * std::max(size - kCell, 0) / count) / 4 * 4;
}

void addCell(const Raster& cell, std::string_view order, double black, Statistics::Zone& zone,
             Statistics& all) {
  for (int y = 0; y < kCell; y += 2) {
    for (int x = 0; x < kCell; x += 2) {
      const double brightest =
          std::max({cell(x, y), cell(x + 1, y), cell(x, y + 1), cell(x + 1, y + 1), black});
      ++all.histogram[std::min(static_cast<int>(128 * std::sqrt(brightest - black)), 127)];
    }
  }
  if (*std::max_element(cell.samples.begin(), cell.samples.end()) >= kClip) {
    ++zone.clippedCells;
    return;
  }
  std::array<double, 3> means{};
  cell.forEach([&](int x, int y, int) {
    const int color = colorOf(order, x, y);
    means[color] += cell(x, y) / (color == 1 ? 32 : 16);
  });
  ++zone.cells;
  for (size_t c = 0; c < 3; ++c)
    zone.sums[c] += means[c];
  if (const double darkest = std::min({means[0], means[1], means[2]}); darkest < 1.0 / 16)
    ++all.darkest[static_cast<int>(darkest * 16 * 256)];
}

}  // namespace

Statistics measure(const Raster& mosaic, std::string_view order, double black) {
  const int columns = std::clamp(mosaic.width / kCell, 1, 128);
  const int rows = std::clamp(mosaic.height / kCell, 1, 96);
  Statistics all;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Raster cell = Raster::of(kCell, kCell, 1, [&](int x, int y, int) {
        return mosaic.at(cellStart(column, columns, mosaic.width) + x,
                         cellStart(row, rows, mosaic.height) + y, 0, Border::Reflect101);
      });
      addCell(cell, order, black, all.zones[row * 24 / rows * 32 + column * 32 / columns], all);
    }
  }
  return all;
}

}  // namespace ispd::reference
