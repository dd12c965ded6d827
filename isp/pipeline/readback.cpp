#include "isp/pipeline/readback.h"

#include <cstring>

#include "isp/pipeline/pipeline.h"

namespace ispd {
namespace {

template <typename Sample>
std::vector<float> decode(const Plane& plane, std::span<const uint8_t> bytes) {
  const Layout& layout = plane.layout;
  const Geometry& at = plane.at;
  std::vector<float> values;
  values.reserve(at.size.area() * layout.channels);
  for (size_t y = 0; y < size_t(at.size.height); ++y) {
    for (size_t x = 0; x < size_t(at.size.width); ++x) {
      for (size_t c = 0; c < size_t(layout.channels); ++c) {
        const size_t row = at.offset + (layout.planar ? c * at.channelGap : 0) + y * at.stride;
        Sample sample{};
        std::memcpy(&sample, &bytes[row + (x * layout.step + layout.positions[c]) * sizeof sample],
                    sizeof sample);
        values.push_back(static_cast<float>(sample) * at.decodeScale + at.decodeBias);
      }
    }
  }
  return values;
}

}  // namespace

std::vector<float> Readback::values(const Result& result) const {
  const std::span<const uint8_t> bytes = result.frames.at(output).bytes;
  return plane.layout.bits == 32 ? decode<float>(plane, bytes) : decode<uint16_t>(plane, bytes);
}

}  // namespace ispd
