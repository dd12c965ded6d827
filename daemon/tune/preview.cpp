#include "daemon/tune/preview.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "isp/base/error.h"

namespace ispd::tune {
namespace {

using calibration::Region;
using Color = std::array<int, 3>;

/// An RGB24 or GREY frame.
class Pixels {
public:
  explicit Pixels(const FrameCopy& frame)
      : size(frame.format.size), bytes_(frame.bytes.data()), stride_(frame.format.planes().front().stride) {}

  Color color(int x, int y) const {
    const uint8_t* pixel = bytes_ + y * stride_ + 3 * x;
    return {pixel[0], pixel[1], pixel[2]};
  }
  int grey(int x, int y) const { return bytes_[y * stride_ + x]; }

  const Size size;

private:
  const uint8_t* bytes_;
  ptrdiff_t stride_;
};

Region regionOf(Size whole, const PreviewOptions& options) {
  if (!options.zoomed)
    return {0, 0, whole};
  const Size size{std::min(whole.width, options.viewport.width),
                  std::min(whole.height, options.viewport.height)};
  const auto start = [](float centre, int all, int part) {
    return std::clamp(static_cast<int>(std::lround(centre * all)) - part / 2, 0, all - part);
  };
  return {start(options.centre[0], whole.width, size.width),
          start(options.centre[1], whole.height, size.height), size};
}

/// Shrinks by a whole factor, to no less than the viewport; the browser does the rest.
template <typename ColorAt>
void paint(Preview& preview, const PreviewOptions& options, ColorAt colorAt) {
  const auto [left, top, size] = preview.region;
  const int step =
      std::clamp(std::max(size.width / options.viewport.width, size.height / options.viewport.height), 1,
                 std::min(size.width, size.height));
  FrameFormat& format = preview.picture.format;
  format = {PixelFormat::named("RGB24"), {size.width / step, size.height / step}};
  preview.picture.bytes.resize(format.byteSize());
  uint8_t* out = preview.picture.bytes.data();
  const float share = 1.0f / (step * step);
  for (int row = 0; row < format.size.height; ++row) {
    for (int column = 0; column < format.size.width; ++column) {
      Color sum{};
      for (int y = top + row * step; y < top + (row + 1) * step; ++y) {
        for (int x = left + column * step; x < left + (column + 1) * step; ++x)
          std::ranges::transform(sum, colorAt(x, y), sum.begin(), std::plus{});
      }
      for (const int channel : sum)
        *out++ = static_cast<uint8_t>(channel * share + 0.01f);
    }
  }
}

void paintSplit(Preview& preview, const PreviewOptions& options, const Pixels& after, const Pixels& before) {
  if (before.size != after.size)
    throw Error("the pictures before and after differ in size");
  const float line = preview.region.left + options.split * preview.region.size.width;
  paint(preview, options, [&](int x, int y) { return (x < line ? before : after).color(x, y); });
}

void paintMotion(Preview& preview, const PreviewOptions& options, const Pixels& after, const Pixels& mask) {
  preview.hasMotion = true;
  paint(preview, options, [&](int x, int y) {
    const int grey = after.color(x, y)[1] / 2;
    const int change =
        mask.grey(x * mask.size.width / after.size.width, y * mask.size.height / after.size.height);
    const auto toward = [&](int orange) { return grey + (orange - grey) * change / 255; };
    return Color{toward(255), toward(140), toward(0)};
  });
}

void paintRaw(Preview& preview, const PreviewOptions& options, const Snapshot& snapshot,
              const FrameCopy& raw) {
  const calibration::Capture capture(raw.view());
  const calibration::Levels levels(capture, profileInUse(snapshot));
  preview.whole = capture.size();
  preview.region = regionOf(preview.whole, options);
  paint(preview, options, [&](int x, int y) {
    const Vector3 light = levels.colorAt(x, y);
    Color color{};
    for (size_t c = 0; c < 3; ++c)
      color[c] =
          255 * std::sqrt(std::clamp(light[c] * snapshot.balance[c] * snapshot.digitalGain, 0.0f, 1.0f));
    return color;
  });
}

void countLevels(Preview& preview, const Pixels& pixels) {
  constexpr int kMostColumns = 320;
  const int step = divideUp(pixels.size.width, kMostColumns);
  int count = 0;
  for (int y = 0; y < pixels.size.height; y += step) {
    for (int x = 0; x < pixels.size.width; x += step, ++count) {
      const Color color = pixels.color(x, y);
      for (size_t c = 0; c < 3; ++c)
        ++preview.histogram[c][color[c] * preview.histogram[c].size() / 256];
      preview.clipped += std::ranges::max(color) == 255;
    }
  }
  preview.clipped /= count;
}

/// A contrast focus measure: green's gradient between 2x2 blocks, which averages out single pixels' noise.
float focusOf(const Pixels& pixels, const Region& region) {
  const auto block = [&](int x, int y) {
    return pixels.color(x, y)[1] + pixels.color(x + 1, y)[1] + pixels.color(x, y + 1)[1] +
           pixels.color(x + 1, y + 1)[1];
  };
  double squares = 0;
  double levels = 0;
  int count = 0;
  for (int y = region.top; y + 3 < region.top + region.size.height; y += 2) {
    for (int x = region.left; x + 3 < region.left + region.size.width; x += 2, ++count) {
      const int level = block(x, y);
      const int across = block(x + 2, y) - level;
      const int down = block(x, y + 2) - level;
      squares += across * across + down * down;
      levels += level;
    }
  }
  return levels > 0 ? static_cast<float>(100 * std::sqrt(squares * count) / levels) : 0;
}

}  // namespace

std::vector<View> viewsFor(Look look) {
  if (look == Look::After)
    return {View::After};
  if (look == Look::Saved)
    return {View::After, View::Saved};
  return {View::After, look == Look::Split ? View::Before : look == Look::Motion ? View::Motion : View::Raw};
}

Preview render(const Snapshot& snapshot, const PreviewOptions& options) {
  const std::optional<FrameCopy>& result = snapshot.views.at(0);
  if (!result)
    throw Error("the service gave no picture");
  const Pixels after(*result);
  Preview preview{.whole = after.size, .region = regionOf(after.size, options)};
  countLevels(preview, after);
  preview.focus = focusOf(after, options.zoomed ? preview.region : Region::cell(after.size, {3, 3}, 1, 1));

  const std::optional<FrameCopy>& other = snapshot.views.back();
  if (options.look == Look::After || !other)
    paint(preview, options, [&](int x, int y) { return after.color(x, y); });
  else if (options.look == Look::Split || options.look == Look::Saved)
    paintSplit(preview, options, after, Pixels(*other));
  else if (options.look == Look::Motion)
    paintMotion(preview, options, after, Pixels(*other));
  else
    paintRaw(preview, options, snapshot, *other);
  return preview;
}

SensorProfile profileInUse(const Snapshot& snapshot) {
  SensorProfile profile = snapshot.stream.sensor;
  profile.whiteLevel = snapshot.white;
  // The chain reports only the mean of the four levels.
  std::array<float, 4> black = profile.blackLevel.value_or(std::array<float, 4>{});
  const float shift = snapshot.black - std::accumulate(black.begin(), black.end(), 0.0f) / 4;
  for (float& level : black)
    level += shift;
  profile.blackLevel = black;
  return profile;
}

}  // namespace ispd::tune
