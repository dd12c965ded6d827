#include "daemon/files/sample_depth.h"

#include <bit>

#include "daemon/files/samples.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

constexpr int kWordBits = 16;

}  // namespace

std::optional<int> shiftThatFits(const FrameFormat& format, std::span<const uint8_t> frame) {
  if (format.pixel.packing != Packing::Word || format.pixel.bits + format.shift >= kWordBits)
    return std::nullopt;
  unsigned bitsInUse = 0;
  for (const PlaneLayout& plane : format.planes()) {
    for (size_t y = 0; y < size_t(plane.rows); ++y) {
      const auto row = frame.subspan(plane.offset + y * plane.stride, plane.rowBytes);
      for (size_t x = 0; x < row.size() / 2; ++x)
        bitsInUse |= loadSample(format.pixel, row, x);
    }
  }
  const int shift = static_cast<int>(std::bit_width(bitsInUse)) - format.pixel.bits;
  return shift > format.shift ? std::optional(shift) : std::nullopt;
}

void SampleDepthCheck::inspect(const FrameFormat& format, std::span<const uint8_t> frame) {
  // Reading every frame would slow a fast run, and a wrong layout shows in nearly any of them.
  const uint64_t index = frames_++;
  if (warned_ || (index > 2 && index % 256 != 0))
    return;
  const std::optional<int> shift = shiftThatFits(format, frame);
  if (!shift)
    return;
  warned_ = true;
  // A dim scene leaves the top bits unused, so the least shift may not be the right one.
  const int most = kWordBits - format.pixel.bits;
  log::warning("samples use {} bits, but {} has {}; if they sit high in their words, try --shift {}{}",
               format.pixel.bits + *shift, format.pixel.name, format.pixel.bits, *shift,
               *shift < most ? fmt::format(" (or up to {}), or else a deeper --format", most) : "");
}

}  // namespace ispd
