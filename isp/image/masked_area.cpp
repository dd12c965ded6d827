#include "isp/image/masked_area.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isp/base/error.h"

namespace ispd {
namespace {

using Run = MaskedArea::Run;

/// In pixels. An edge that is meant to lie between two pixels must not take in both through rounding.
constexpr double kEdgeSlack = 1.0 / 256;

/// Adds what a polygon covers of the two rows from `top`: its inside half-way down them, and its edges.
void addRuns(const Polygon& polygon, Size frame, int top, std::vector<Run>& runs) {
  const auto add = [&](double a, double b) {
    const int first = 2 * static_cast<int>((std::min(a, b) + kEdgeSlack) / 2);
    const int end = std::min(2 * static_cast<int>(std::ceil((std::max(a, b) - kEdgeSlack) / 2)), frame.width);
    if (first < end)
      runs.push_back({first, end});
  };
  const double bottom = std::min(top + 2, frame.height), middle = (top + bottom) / 2;
  std::vector<std::pair<double, int>> crossings;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const auto &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
    const double x0 = double{from[0]} * frame.width, y0 = double{from[1]} * frame.height;
    const double x1 = double{to[0]} * frame.width, y1 = double{to[1]} * frame.height;
    const auto xAt = [&](double y) { return x0 + (x1 - x0) * (y - y0) / (y1 - y0); };
    const double upper = std::max(std::min(y0, y1), top + kEdgeSlack);
    const double lower = std::min(std::max(y0, y1), bottom - kEdgeSlack);
    if (upper <= lower)
      add(y0 == y1 ? x0 : xAt(upper), y0 == y1 ? x1 : xAt(lower));
    if ((y0 < middle) != (y1 < middle))
      crossings.emplace_back(xAt(middle), y0 < y1 ? 1 : -1);
  }
  std::ranges::sort(crossings);
  int winding = 0;
  for (size_t i = 0; i + 1 < crossings.size(); ++i) {
    if ((winding += crossings[i].second) != 0)
      add(crossings[i].first, crossings[i + 1].first);
  }
}

std::vector<Run> mergedRuns(std::vector<Run> runs) {
  std::ranges::sort(runs, {}, &Run::first);
  std::vector<Run> merged;
  for (const Run& run : runs) {
    if (!merged.empty() && run.first <= merged.back().end)
      merged.back().end = std::max(merged.back().end, run.end);
    else
      merged.push_back(run);
  }
  return merged;
}

/// Of a stream that has its lowest bit first.
void clearBits(uint8_t* bytes, int first, int count) {
  for (int bit = first; bit < first + count; ++bit)
    bytes[bit / 8] &= ~(1u << bit % 8);
}

void clearPackedRun(const PixelFormat& pixel, uint8_t* row, Run run) {
  const bool mipi = pixel.packing == Packing::Mipi;
  const int samples = !mipi ? 25 : pixel.bits == 12 ? 2 : 4;
  const ptrdiff_t groupBytes = pixel.rowBytes(samples);
  const auto clearEach = [&](int first, int end) {
    for (int x = first; x < end; ++x) {
      uint8_t* group = row + x / samples * groupBytes;
      const int place = x % samples;
      if (mipi) {
        group[place] = 0;
        clearBits(group + samples, place * (pixel.bits - 8), pixel.bits - 8);
      } else {
        clearBits(group, place * pixel.bits, pixel.bits);
      }
    }
  };
  const int wholeFirst = std::min(roundUp(run.first, samples), run.end);
  const int wholeEnd = std::max(run.end / samples * samples, wholeFirst);
  clearEach(run.first, wholeFirst);
  std::memset(row + wholeFirst / samples * groupBytes, 0, (wholeEnd - wholeFirst) / samples * groupBytes);
  clearEach(wholeEnd, run.end);
}

/// The fewest bytes of a plane's row that repeat, when it is black.
struct BlackUnit {
  int pixels = 1;
  int size = 0;
  std::array<uint8_t, 6> bytes{};
};

BlackUnit blackUnit(const FrameFormat& format, bool chromaPlane) {
  const PixelFormat& pixel = format.pixel;
  const bool limited =
      !format.isRaw() && pixel.model != ColorModel::Rgb && format.encoding.range == YuvRange::Limited;
  const int black = limited ? 16 : 0;
  constexpr int kNeutral = 128;
  constexpr int kOpaque = 255;
  BlackUnit unit{.pixels = chromaPlane || pixel.step > 1 ? pixel.subsampling.width : 1};
  const auto append = [&](int level) {
    const int sample = level << (pixel.bits - 8 + format.shift);
    unit.bytes.at(unit.size++) = sample & 0xff;
    if (pixel.packing == Packing::Word)
      unit.bytes.at(unit.size++) = sample >> 8;
  };
  if (chromaPlane) {
    for (int i = 0; i < (pixel.arrangement == Arrangement::SemiPlanar ? 2 : 1); ++i)
      append(kNeutral);
    return unit;
  }
  for (int i = 0; i < unit.pixels * pixel.step; ++i) {
    if (pixel.model == ColorModel::Yuv)
      append(i % pixel.step == pixel.positions[0] ? black : kNeutral);
    else
      append(i < 3 ? black : kOpaque);
  }
  return unit;
}

void fillRun(const BlackUnit& unit, uint8_t* row, Run run) {
  uint8_t* start = row + ptrdiff_t{run.first / unit.pixels} * unit.size;
  const int length = divideUp(run.end - run.first, unit.pixels) * unit.size;
  std::memcpy(start, unit.bytes.data(), unit.size);
  for (int done = unit.size; done < length; done *= 2)
    std::memcpy(start + done, start, std::min(done, length - done));
}

}  // namespace

MaskedArea::MaskedArea(Polygons masks, Size frame) : masks_(std::move(masks)) {
  for (int top = 0; !empty() && top < frame.height; top += 2) {
    std::vector<Run> runs;
    for (const Polygon& polygon : masks_)
      addRuns(polygon, frame, top, runs);
    bands_.push_back(mergedRuns(std::move(runs)));
  }
}

std::span<const MaskedArea::Run> MaskedArea::runsOf(int row) const {
  if (row < 0 || row / 2 >= std::ssize(bands_))
    return {};
  return bands_[row / 2];
}

bool MaskedArea::touches(int left, int top, Size size) const {
  const auto overlaps = [&](const Run& run) { return run.first < left + size.width && run.end > left; };
  for (int row = top; row < top + size.height; row = (row | 1) + 1) {
    if (std::ranges::any_of(runsOf(row), overlaps))
      return true;
  }
  return false;
}

void MaskedArea::blank(const FrameFormat& format, std::span<uint8_t> bytes) const {
  if (empty())
    return;
  const PixelFormat& pixel = format.pixel;
  if (pixel.isOnlyInFiles() || bytes.size() < format.byteSize())
    throw Error("cannot mask {} bytes of {}", bytes.size(), format.describe());
  const bool packed = pixel.packing == Packing::Mipi || pixel.packing == Packing::Ipu3;
  bool chromaPlane = false;
  for (const PlaneLayout& plane : format.planes()) {
    const BlackUnit unit = blackUnit(format, chromaPlane);
    for (int y = 0; y < plane.rows; ++y) {
      uint8_t* row = &bytes[plane.offset + size_t(y) * plane.stride];
      for (const Run& run : runsOf(chromaPlane ? y * pixel.subsampling.height : y)) {
        if (packed)
          clearPackedRun(pixel, row, run);
        else
          fillRun(unit, row, run);
      }
    }
    chromaPlane = true;
  }
}

}  // namespace ispd
