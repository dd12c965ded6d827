#include "daemon/inspect/contact_sheet.h"

#include <algorithm>
#include <cmath>

#include "daemon/files/picture.h"
#include "daemon/inspect/layout_guess.h"
#include "daemon/sources/simulated/stroke_font.h"
#include "isp/base/matrix.h"

namespace ispd {
namespace {

constexpr int kTileSide = 640;
constexpr int kLabelHeight = 36;
constexpr int kGap = 4;
constexpr uint8_t kPaper = 24;

/// A value for each place of the 2x2, in reading order.
using Quad = std::array<float, 4>;

/// The mosaic at the size of a tile. Each place is scaled to a mean of 1, which balances any order alike.
std::vector<Quad> shrink(const Mosaic& mosaic, Size tile, float black) {
  Quad gains{};
  for (int place = 0; place < 4; ++place)
    gains[place] = 1 / std::max(static_cast<float>(mosaic.levels(place).mean) - black, 0.5f);
  const auto span = [](int index, int tileLength, int length) {
    const int first = index * (length / 2) / tileLength;
    return std::pair{first, std::max(first + 1, (index + 1) * (length / 2) / tileLength)};
  };
  std::vector<Quad> quads;
  for (int y = 0; y < tile.height; ++y) {
    const auto [top, bottom] = span(y, tile.height, mosaic.format.size.height);
    for (int x = 0; x < tile.width; ++x) {
      const auto [left, right] = span(x, tile.width, mosaic.format.size.width);
      Quad& quad = quads.emplace_back();
      for (int row = 2 * top; row < 2 * bottom; ++row) {
        for (int column = 2 * left; column < 2 * right; ++column)
          quad[row % 2 * 2 + column % 2] += mosaic.at(column, row) - black;
      }
      for (int place = 0; place < 4; ++place)
        quad[place] *= gains[place] / ((bottom - top) * (right - left));
    }
  }
  return quads;
}

Vector3 colorOf(const Quad& quad, const PixelFormat& pixel) {
  // In place of a colour matrix, without which every order looks pale.
  const float saturation = pixel.model == ColorModel::Bayer ? 1.8f : 0;
  const float grey = (quad[0] + quad[1] + quad[2] + quad[3]) / 4;
  const int red = static_cast<int>(pixel.order);
  Vector3 color{quad[red], (quad[red ^ 1] + quad[red ^ 2]) / 2, quad[red ^ 3]};
  for (float& value : color)
    value = std::lerp(grey, value, saturation);
  return color;
}

/// Puts the mean at mid-grey, and never clips.
uint8_t encode(float level) {
  const float light = 0.25f * std::max(level, 0.0f);
  return static_cast<uint8_t>(std::lround(255 * std::pow(light / (1 + light), 1 / 2.2f)));
}

}  // namespace

void writeContactSheet(const std::string& path, const Mosaic& mosaic, float black) {
  const auto [width, height] = mosaic.format.size;
  const int longer = std::max(width, height);
  const Size tile{divideUp(kTileSide * width, longer), divideUp(kTileSide * height, longer)};
  const Size cell{std::max(tile.width, kTileSide / 2) + kGap, tile.height + kLabelHeight};
  const std::vector<Quad> quads = shrink(mosaic, tile, black);

  const PixelFormat& found = mosaic.format.pixel;
  const int across = found.model == ColorModel::Bayer ? 2 : 1;
  const FrameFormat sheet{PixelFormat::named("RGB24"), {across * cell.width - kGap, across * cell.height}};
  std::vector<uint8_t> bytes(sheet.byteSize(), kPaper);
  const auto pixelAt = [&](int x, int y) { return &bytes[3 * (size_t(y) * sheet.size.width + x)]; };

  simulated::Drawing labels;
  for (int order = 0; order < across * across; ++order) {
    const PixelFormat& pixel =
        rawFormatLike(found, found.packing, found.bits, static_cast<BayerOrder>(order));
    const int left = order % 2 * cell.width;
    const int top = order / 2 * cell.height;
    simulated::addText(labels, pixel.name, {left + cell.width / 2.0f, top + kLabelHeight / 2.0f},
                       kLabelHeight / 2.0f, simulated::Color::grey(255));
    for (int y = 0; y < tile.height; ++y) {
      for (int x = 0; x < tile.width; ++x)
        std::ranges::transform(colorOf(quads[y * tile.width + x], pixel),
                               pixelAt(left + x, top + kLabelHeight + y), encode);
    }
  }
  for (int y = 0; y < sheet.size.height; ++y) {
    simulated::Grid{sheet.size}.paintRow(labels, y, [&](int x, const simulated::Paint& paint) {
      for (uint8_t& value : std::span(pixelAt(x, y), 3))
        value = static_cast<uint8_t>(value * paint.keep + paint.add.g);
    });
  }
  writePicture(path, {&sheet, bytes});
}

}  // namespace ispd
