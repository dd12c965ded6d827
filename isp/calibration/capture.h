#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isp/image/frame.h"
#include "isp/image/masked_area.h"
#include "isp/image/sensor_profile.h"

namespace ispd::calibration {

struct Region {
  int left = 0;
  int top = 0;
  Size size;

  /// One of the `grid` cells that tile a frame.
  static Region cell(Size frame, Size grid, int column, int row);
};

/// Statistics of one Bayer channel in a region. Outliers and hidden pixels are left out.
struct Samples {
  float mean = 0;
  float low = 0;       ///< The 5th percentile.
  float high = 0;      ///< The 95th.
  float variance = 0;  ///< Of one frame's noise, from the differences of neighbours.
  int count = 0;       ///< If it is 0, the rest means nothing.
};

/// For each Bayer channel, in the reading order of the top-left 2x2.
using Measurement = std::array<Samples, 4>;

constexpr size_t placeOf(int x, int y) {
  return 2 * (y & 1) + (x & 1);
}

/// Raw frames of a still subject, averaged. Values are fractions of the format's largest count.
class Capture {
public:
  /// Throws InputError unless the frame is raw, and large enough to measure.
  explicit Capture(const FrameView& first);
  /// Takes another frame of the same format and exposure.
  void add(const FrameView& frame);

  /// Leaves out the 2x2s that a privacy mask has blanked, since they tell nothing of the sensor.
  void hide(const Region& region);
  void hide(const MaskedArea& area);
  /// Does so for frames that do not say where their masks were: it takes each 2x2 of zeros for masked, unless
  /// the sensor gives zeros of its own.
  void hideBlanked();
  bool isHidden(int x, int y) const { return !hidden_.empty() && hidden_[indexOf(x & ~1, y & ~1)]; }
  float hiddenShare(const Region& region) const;

  const FrameFormat& format() const { return format_; }
  Size size() const { return format_.size; }
  bool isMono() const { return format_.pixel.model == ColorModel::Mono; }
  int frames() const { return frames_; }
  float largestCount() const { return static_cast<float>((1 << format_.pixel.bits) - 1); }

  float at(int x, int y) const { return sums_[indexOf(x, y)] / (frames_ * largestCount()); }
  /// The region must lie in the frame, and be at least 2x2.
  Measurement measure(const Region& region) const;
  /// Of every cell, row by row.
  std::vector<Measurement> measureCells(Size grid) const;

  /// The analogue gain: from the frames' metadata, if that is known.
  std::optional<float> gain;

private:
  size_t indexOf(int x, int y) const { return size_t(y) * format_.size.width + x; }
  Samples measurePlace(const Region& region, int firstX, int firstY) const;

  FrameFormat format_;
  /// Noise is measured within the first frame, since shake and flicker would add to that between frames.
  std::vector<uint16_t> first_;
  std::vector<float> sums_;
  std::vector<bool> hidden_;  ///< At the top left of each 2x2. Empty if nothing is hidden.
  int frames_ = 1;
};

/// Turns a capture's values into red, green and blue, from 0 at black to 1 at white. Mono is grey.
class Levels {
public:
  /// Where the profile has no black level, this guesses one.
  Levels(const Capture& capture, const SensorProfile& known);

  const std::array<float, 4>& black() const { return black_; }
  float range(size_t place) const { return curve_.range(black_[place], white_); }
  float light(float value, size_t place) const {
    return (curve_.linear(value) - curve_.linear(black_[place])) / range(place);
  }
  Vector3 color(const Measurement& measurement) const;
  /// Of the 2x2 pixels around a position.
  Vector3 colorAt(int x, int y) const;
  bool isClipped(const Measurement& measurement) const;

private:
  Vector3 colorOf(const std::array<float, 4>& values) const;

  const Capture& capture_;
  std::array<float, 4> black_{};
  float white_;
  Decompanding curve_;
};

/// The value that this share of the others lie below. Reorders them; there must be one.
float quantile(std::vector<float>& values, float share);

}  // namespace ispd::calibration
