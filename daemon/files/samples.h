#pragma once

#include <cstdint>
#include <span>

#include "isp/image/frame.h"

/// Access by index to the samples of a format whose packing is Byte or Word.
namespace ispd {

inline size_t bytesPerSample(const PixelFormat& pixel) {
  return pixel.packing == Packing::Word ? 2 : 1;
}

inline unsigned loadSample(const PixelFormat& pixel, std::span<const uint8_t> bytes, size_t index) {
  return pixel.packing == Packing::Word ? bytes[2 * index] | bytes[2 * index + 1] << 8 : bytes[index];
}

inline void storeSample(const PixelFormat& pixel, std::span<uint8_t> bytes, size_t index, unsigned value) {
  bytes[index * bytesPerSample(pixel)] = static_cast<uint8_t>(value);
  if (pixel.packing == Packing::Word)
    bytes[2 * index + 1] = static_cast<uint8_t>(value >> 8);
}

inline unsigned largestSample(const PixelFormat& pixel) {
  return (1u << pixel.bits) - 1;
}

/// The format as which unpackRaw() gives all 16 bits of each word.
inline FrameFormat withWholeWords(FrameFormat format) {
  if (format.pixel.isInWords())
    format.pixel.bits = 16;
  format.shift = 0;
  return format;
}

/// The Bayer or mono format that has a byte or a word for each sample. Null if there is none.
inline const PixelFormat* unpackedRawFormat(ColorModel model, BayerOrder order, int bits) {
  for (const PixelFormat& pixel : PixelFormat::all()) {
    if (pixel.model == model && pixel.order == order && pixel.bits == bits &&
        (pixel.packing == Packing::Byte || pixel.packing == Packing::Word))
      return &pixel;
  }
  return nullptr;
}

/// A file's frames as its reader gives them. Layouts that no kernel reads come out unpacked.
inline FrameFormat formatAsRead(FrameFormat format) {
  if (const PixelFormat& pixel = format.pixel; pixel.isOnlyInFiles()) {
    format.pixel = *unpackedRawFormat(pixel.model, pixel.order, pixel.bits);
    format.stride = 0;
  }
  return format;
}

}  // namespace ispd
