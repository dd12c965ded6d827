#pragma once

#include <span>
#include <vector>

#include "isp/base/polygon.h"
#include "isp/image/frame.h"

namespace ispd {

/// The pixels of a frame that privacy masks hide: every 2x2 that a polygon so much as touches, so that no
/// colour of a mosaic and no chroma sample is left over. A polygon that crosses itself has no holes.
class MaskedArea {
public:
  /// The columns from `first` up to `end`.
  struct Run {
    int first = 0;
    int end = 0;
  };

  MaskedArea() = default;
  MaskedArea(Polygons masks, Size frame);

  const Polygons& masks() const { return masks_; }
  bool empty() const { return masks_.empty(); }
  /// From left to right, with gaps between them.
  std::span<const Run> runsOf(int row) const;
  /// Whether any pixel of a rectangle is hidden.
  bool touches(int left, int top, Size size) const;

  /// Makes the area black in a frame of its size, and in raw data zero. Throws Error for a layout that it
  /// does not know.
  void blank(const FrameFormat& format, std::span<uint8_t> bytes) const;

private:
  Polygons masks_;
  std::vector<std::vector<Run>> bands_;  ///< One for each pair of rows.
};

}  // namespace ispd
