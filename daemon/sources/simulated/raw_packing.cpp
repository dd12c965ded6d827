#include "daemon/sources/simulated/raw_packing.h"

#include <algorithm>

namespace ispd::simulated {
namespace {

/// Adds a value of at most 10 bits to a little-endian stream of bits. It must not span three bytes.
void putBits(std::span<uint8_t> bytes, size_t position, unsigned value) {
  value <<= position % 8;
  bytes[position / 8] |= value & 0xff;
  if (value > 0xff)
    bytes[position / 8 + 1] |= value >> 8;
}

void packMipi(int bits, std::span<const uint16_t> counts, std::span<uint8_t> bytes) {
  const size_t groupSamples = bits == 12 ? 2 : 4;
  const int lowBits = bits - 8;
  for (size_t first = 0; first < counts.size(); first += groupSamples) {
    const std::span<uint8_t> group = bytes.subspan(first * bits / 8);
    for (size_t i = 0; i < std::min(groupSamples, counts.size() - first); ++i) {
      group[i] = counts[first + i] >> lowBits;
      putBits(group, 8 * groupSamples + i * lowBits, counts[first + i] & ((1 << lowBits) - 1));
    }
  }
}

}  // namespace

void packRow(const PixelFormat& format, std::span<const uint16_t> counts, std::span<uint8_t> bytes) {
  std::fill(bytes.begin(), bytes.end(), 0);
  switch (format.packing) {
  case Packing::Byte:
    std::copy(counts.begin(), counts.end(), bytes.begin());
    break;
  case Packing::Word:
    for (size_t x = 0; x < counts.size(); ++x) {
      bytes[2 * x] = counts[x] & 0xff;
      bytes[2 * x + 1] = counts[x] >> 8;
    }
    break;
  case Packing::Mipi:
    packMipi(format.bits, counts, bytes);
    break;
  case Packing::Ipu3:
    for (size_t x = 0; x < counts.size(); ++x)
      putBits(bytes, x / 25 * 256 + x % 25 * 10, counts[x]);
    break;
  }
}

}  // namespace ispd::simulated
