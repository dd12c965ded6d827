#include "daemon/files/flow_files.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "daemon/files/png.h"

namespace ispd {
namespace {

using Bytes = std::vector<uint8_t>;

void appendWord(Bytes& bytes, uint32_t word) {
  for (int shift = 0; shift < 32; shift += 8)
    bytes.push_back(static_cast<uint8_t>(word >> shift));
}

uint8_t toByte(float level) {
  return static_cast<uint8_t>(std::lround(std::clamp(level, 0.0f, 255.0f)));
}

float lengthOf(Position motion) {
  return std::hypot(motion.x, motion.y);
}

/// A few wild vectors must not make the rest pale, nor may noise colour a still scene.
float fullLength(const FlowField& field) {
  std::vector<float> lengths(field.pixels.size());
  std::transform(field.pixels.begin(), field.pixels.end(), lengths.begin(),
                 [](const FlowField::Pixel& pixel) { return lengthOf(pixel.motion); });
  const auto nearlyLongest = lengths.begin() + std::ssize(lengths) * 99 / 100;
  std::nth_element(lengths.begin(), nearlyLongest, lengths.end());
  return std::max(*nearlyLongest, 1.0f);
}

/// The wheel of Baker and others (2011), which starts at the right and turns down. Hues that the eye tells
/// apart well get more of it.
std::array<float, 3> hueOf(Position motion) {
  struct Stop {
    float place;
    std::array<float, 3> color;
  };
  static constexpr std::array<Stop, 7> kStops{{{0, {1, 0, 0}},
                                               {15, {1, 1, 0}},
                                               {21, {0, 1, 0}},
                                               {25, {0, 1, 1}},
                                               {36, {0, 0, 1}},
                                               {49, {1, 0, 1}},
                                               {55, {1, 0, 0}}}};
  const float turns = std::atan2(motion.y, motion.x) / (2 * std::numbers::pi_v<float>);
  const float place = (turns - std::floor(turns)) * kStops.back().place;
  size_t next = 1;
  while (next + 1 < kStops.size() && kStops[next].place < place)
    ++next;
  const Stop& before = kStops[next - 1];
  const float share = (place - before.place) / (kStops[next].place - before.place);
  std::array<float, 3> hue{};
  for (size_t c = 0; c < hue.size(); ++c)
    hue[c] = std::lerp(before.color[c], kStops[next].color[c], share);
  return hue;
}

void writePixels(OutputFile& file, std::string_view pixelFormat, Size size, const Bytes& bytes) {
  const FrameFormat format{PixelFormat::named(pixelFormat), size};
  writePng(file, {&format, bytes});
}

}  // namespace

void writeFlo(OutputFile& file, const FlowField& field) {
  Bytes bytes{'P', 'I', 'E', 'H'};
  appendWord(bytes, field.size.width);
  appendWord(bytes, field.size.height);
  for (const FlowField::Pixel& pixel : field.pixels) {
    appendWord(bytes, std::bit_cast<uint32_t>(pixel.motion.x));
    appendWord(bytes, std::bit_cast<uint32_t>(pixel.motion.y));
  }
  file.write(bytes);
}

float writeColorWheel(OutputFile& file, const FlowField& field) {
  constexpr float kBeyond = 0.75f;
  const float full = fullLength(field);
  Bytes bytes;
  for (const FlowField::Pixel& pixel : field.pixels) {
    const float saturation = lengthOf(pixel.motion) / full;
    for (const float channel : hueOf(pixel.motion))
      bytes.push_back(
          toByte(255 * (saturation > 1 ? kBeyond * channel : std::lerp(1.0f, channel, saturation))));
  }
  writePixels(file, "RGB24", field.size, bytes);
  return full;
}

void writeResidualMap(OutputFile& file, const FlowField& field) {
  Bytes bytes(field.pixels.size());
  std::transform(field.pixels.begin(), field.pixels.end(), bytes.begin(),
                 [](const FlowField::Pixel& pixel) { return toByte(pixel.residual); });
  writePixels(file, "GREY", field.size, bytes);
}

}  // namespace ispd
