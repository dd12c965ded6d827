#include "isp/calibration/capture.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "isp/base/error.h"
#include "isp/base/text.h"
#include "isp/image/raw_samples.h"

namespace ispd::calibration {
namespace {

constexpr Size kSmallestFrame{64, 48};

const FrameFormat& measurable(const FrameFormat& format) {
  if (!format.isRaw())
    throw InputError(
        "calibration needs the sensor's raw data, and {} is a finished picture; "
        "choose a raw format, such as SRGGB10",
        format.pixel.name);
  if (format.size.width < kSmallestFrame.width || format.size.height < kSmallestFrame.height)
    throw InputError("{} is too small to calibrate from; it takes at least {}", toString(format.size),
                     toString(kSmallestFrame));
  return format;
}

/// Most sensors put black at a sixteenth of full scale, and nothing in a picture is darker than black.
float guessBlack(const Capture& capture) {
  float black = (capture.largestCount() + 1) / 16 / capture.largestCount();
  for (const Measurement& cell : capture.measureCells({8, 6})) {
    for (const Samples& samples : cell)
      black = samples.count > 0 ? std::min(black, samples.low) : black;
  }
  return black;
}

}  // namespace

float quantile(std::vector<float>& values, float share) {
  const auto chosen = values.begin() + std::lround(share * static_cast<float>(values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

Region Region::cell(Size frame, Size grid, int column, int row) {
  const int left = column * frame.width / grid.width;
  const int top = row * frame.height / grid.height;
  const int right = (column + 1) * frame.width / grid.width;
  const int bottom = (row + 1) * frame.height / grid.height;
  return {left, top, {right - left, bottom - top}};
}

Capture::Capture(const FrameView& first)
    : format_(measurable(*first.format)), first_(unpackRaw(first)), sums_(first_.begin(), first_.end()) {
  if (first.metadata.exposureMs > 0)
    gain = first.metadata.analogueGain;
}

void Capture::add(const FrameView& frame) {
  if (*frame.format != format_)
    throw InputError("a capture of {} cannot take a frame of {}", format_.describe(),
                     frame.format->describe());
  const std::vector<uint16_t> counts = unpackRaw(frame);
  std::transform(sums_.begin(), sums_.end(), counts.begin(), sums_.begin(), std::plus<float>());
  ++frames_;
}

void Capture::hide(const Region& region) {
  hidden_.resize(sums_.size());
  for (int y = region.top & ~1; y < region.top + region.size.height; y += 2) {
    for (int x = region.left & ~1; x < region.left + region.size.width; x += 2)
      hidden_[indexOf(x, y)] = true;
  }
}

void Capture::hide(const MaskedArea& area) {
  for (int y = 0; y < size().height; ++y) {
    for (const auto& [first, end] : area.runsOf(y))
      hide({first, y, {end - first, 1}});
  }
}

void Capture::hideBlanked() {
  std::vector<std::array<int, 2>> blank;
  int64_t partlyZero = 0;
  int64_t others = 0;
  for (int y = 0; y + 1 < size().height; y += 2) {
    for (int x = 0; x + 1 < size().width; x += 2) {
      int zeros = 0;
      for (const size_t row : {indexOf(x, y), indexOf(x, y + 1)})
        zeros += (first_[row] == 0) + (first_[row + 1] == 0);
      if (zeros == 4)
        blank.push_back({x, y});
      else
        ++(zeros > 0 ? partlyZero : others);
    }
  }
  if (100 * partlyZero >= others)
    return;
  for (const auto& [x, y] : blank)
    hide({x, y, {2, 2}});
}

float Capture::hiddenShare(const Region& region) const {
  int64_t count = 0;
  for (int y = region.top; !hidden_.empty() && y < region.top + region.size.height; ++y) {
    for (int x = region.left; x < region.left + region.size.width; ++x)
      count += isHidden(x, y);
  }
  return static_cast<float>(count) / static_cast<float>(region.size.area());
}

Measurement Capture::measure(const Region& region) const {
  Measurement measurement;
  for (int y = region.top; y < region.top + 2; ++y) {
    for (int x = region.left; x < region.left + 2; ++x)
      measurement[placeOf(x, y)] = measurePlace(region, x, y);
  }
  return measurement;
}

std::vector<Measurement> Capture::measureCells(Size grid) const {
  std::vector<Measurement> cells;
  for (int row = 0; row < grid.height; ++row) {
    for (int column = 0; column < grid.width; ++column)
      cells.push_back(measure(Region::cell(size(), grid, column, row)));
  }
  return cells;
}

Samples Capture::measurePlace(const Region& region, int firstX, int firstY) const {
  const int right = region.left + region.size.width;
  const int bottom = region.top + region.size.height;
  std::vector<float> values;
  for (int y = firstY; y < bottom; y += 2) {
    for (int x = firstX; x < right; x += 2) {
      if (!isHidden(x, y))
        values.push_back(at(x, y));
    }
  }
  if (values.empty())
    return {};
  // In a small patch, one hot or dead pixel is more than 5% of the values.
  const float tail = values.size() < 4 ? 0 : std::max(0.05f, 1.0f / static_cast<float>(values.size() - 1));
  Samples samples{.low = quantile(values, tail), .high = quantile(values, 1 - tail)};
  // About five deviations from the mean.
  const float margin = samples.high - samples.low + 2 / largestCount();
  const auto belongs = [&](int x, int y) {
    return !isHidden(x, y) && at(x, y) >= samples.low - margin && at(x, y) <= samples.high + margin;
  };

  double sum = 0;
  double squares = 0;
  int pairs = 0;
  for (int y = firstY; y < bottom; y += 2) {
    for (int x = firstX; x < right; x += 2) {
      if (!belongs(x, y))
        continue;
      sum += at(x, y);
      ++samples.count;
      // A diagonal neighbour shares neither the row's noise nor the column's.
      if (x + 2 < right && y + 2 < bottom && belongs(x + 2, y + 2)) {
        const double difference = first_[indexOf(x, y)] - first_[indexOf(x + 2, y + 2)];
        squares += difference * difference;
        ++pairs;
      }
    }
  }
  samples.mean = static_cast<float>(sum / samples.count);
  samples.variance = static_cast<float>(squares / (2 * std::max(pairs, 1))) / largestCount() / largestCount();
  return samples;
}

Levels::Levels(const Capture& capture, const SensorProfile& known)
    : capture_(capture), white_(known.whiteLevel.value_or(1)), curve_(known.decompanding) {
  if (known.blackLevel)
    black_ = *known.blackLevel;
  else
    black_.fill(guessBlack(capture));
  if (const float highest = std::ranges::max(black_); highest >= white_)
    throw InputError("the black level, {:.5g}, is not under the white level, {:.5g}",
                     highest * capture.largestCount(), white_ * capture.largestCount());
}

Vector3 Levels::color(const Measurement& measurement) const {
  return colorOf({measurement[0].mean, measurement[1].mean, measurement[2].mean, measurement[3].mean});
}

Vector3 Levels::colorAt(int x, int y) const {
  x = std::clamp(x, 0, capture_.size().width - 2) & ~1;
  y = std::clamp(y, 0, capture_.size().height - 2) & ~1;
  return colorOf(
      {capture_.at(x, y), capture_.at(x + 1, y), capture_.at(x, y + 1), capture_.at(x + 1, y + 1)});
}

Vector3 Levels::colorOf(const std::array<float, 4>& values) const {
  Vector3 color{};
  for (int place = 0; place < 4; ++place)
    color[ispd::colorAt(capture_.format().pixel.order, place % 2, place / 2)] += light(values[place], place);
  if (capture_.isMono())
    color.fill((color[0] + color[1] + color[2]) / 4);
  else
    color[1] /= 2;
  return color;
}

bool Levels::isClipped(const Measurement& measurement) const {
  return std::ranges::any_of(measurement, [&](const Samples& samples) {
    // Some sensors saturate short of their largest count, which shows as a level that has lost its noise.
    const bool saturated = samples.low == samples.high && samples.high > 0.9f * white_;
    return saturated || samples.high >= 0.99f * white_;
  });
}

}  // namespace ispd::calibration
