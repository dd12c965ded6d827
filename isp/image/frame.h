#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "isp/base/geometry.h"
#include "isp/image/pixel_format.h"

namespace ispd {

enum class YuvMatrix { Bt601, Bt709 };
enum class YuvRange { Limited, Full };

/// How YUV maps to RGB. The range also applies to mono pictures; RGB and raw data ignore both.
struct YuvEncoding {
  YuvMatrix matrix = YuvMatrix::Bt601;
  YuvRange range = YuvRange::Full;

  bool operator==(const YuvEncoding&) const = default;
};

struct PlaneLayout {
  size_t offset = 0;
  int stride = 0;
  int rowBytes = 0;
  int rows = 0;
};

/// How a frame lies in memory, and what its samples mean. The planes follow one another with no gap.
struct FrameFormat {
  PixelFormat pixel;
  Size size;
  int stride = 0;  ///< Bytes between rows of the first plane; 0 for no padding.
  int shift = 0;   ///< Bits to move each 16-bit word right.
  /// Sensor counts, in proportion to light. Bayer always is; mono may be.
  bool monoIsRaw = false;
  YuvEncoding encoding;
  int offset = 0;  ///< Bytes before the first plane, as where a screen has bars.

  bool isRaw() const {
    return pixel.model == ColorModel::Bayer || (pixel.model == ColorModel::Mono && monoIsRaw);
  }
  Size chromaSize() const;
  std::vector<PlaneLayout> planes() const;
  size_t byteSize() const;
  /// Throws InputError if the size, stride or shift is impossible. Call it before taking memory.
  void validate() const;
  /// "1920x1080 SRGGB10P".
  std::string describe() const;
  bool operator==(const FrameFormat&) const = default;
};

/// Throws InputError for an empty frame, or one over 16384 pixels a side or 128 megapixels.
void validateSize(Size size);

struct SensorProfile;

struct FrameMetadata {
  uint64_t sequence = 0;
  int64_t timestampNs = 0;
  float exposureMs = 0;  ///< 0 if unknown.
  float analogueGain = 1;
  /// The frame does not follow on from the one before: frames were lost, or a clip started again.
  bool afterGap = false;
  /// What the frame's own file says of its levels, light and shading, as each DNG of a sequence does.
  std::shared_ptr<const SensorProfile> sensor = nullptr;
  int64_t wallClockNs = 0;  ///< When it was taken, since 1970 in UTC; 0 if unknown.

  /// In proportion to the level that the same light gives.
  float exposure() const { return analogueGain * (exposureMs > 0 ? exposureMs : 1); }
};

/// A frame in memory that someone else owns.
struct FrameView {
  const FrameFormat* format = nullptr;
  std::span<const uint8_t> bytes;
  FrameMetadata metadata;
};

}  // namespace ispd
