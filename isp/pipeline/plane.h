#pragma once

#include <array>
#include <cstddef>

#include "isp/image/frame.h"

namespace ispd {

/// One 8-bit level in a plane's values. Users give noise levels and thresholds in these.
constexpr float kLevel = 1.0f / 255;
constexpr float kSquaredLevel = kLevel * kLevel;

/// How samples are arranged, which a kernel is compiled for.
struct Layout {
  int channels = 0;
  Packing packing = Packing::Word;
  int bits = 16;
  int step = 1;
  std::array<int, 3> positions{};
  bool planar = false;
  Size subsampling{1, 1};

  bool operator==(const Layout&) const = default;
};

/// Where samples are and what they mean, which a kernel takes as an argument.
struct Geometry {
  Size size;
  int offset = 0;
  int stride = 0;
  int channelGap = 0;
  int shift = 0;
  float decodeScale = 1;
  float decodeBias = 0;
  float encodeScale = 1;
  float encodeBias = 0;

  /// Makes a value stand for the sample value * scale + bias.
  void setEncoding(float scale, float bias);

  bool operator==(const Geometry&) const = default;
};

/// One to three channels of one size in a buffer of the graph.
struct Plane {
  int buffer = -1;
  Layout layout;
  Geometry at;
  /// Which frame's copy to use: 1 for the one before, -1 for the one after.
  int age = 0;

  /// The pipeline's own format: 16 bits that reach a little below black and well above white.
  static Plane working(Size size, int channels, Size subsampling = {1, 1});
  /// For sums that 16 bits cannot hold. Only gathers and cl_kernels/points.h reach it.
  static Plane floats(Size size, int channels);

  explicit operator bool() const { return layout.channels > 0; }
  Size size() const { return at.size; }
  Plane aged(int frames) const;
  bool aligned() const;
  /// The bytes that its samples take, without padding.
  size_t sampleBytes() const;
};

/// A picture's planes. YUV has its luma in `main` and both U and V in `chroma`.
struct Image {
  Plane main;
  Plane chroma;

  static Image forReading(const FrameFormat& format, int buffer);
  /// YUYV and its like become one plane of three channels, since their bytes must be written together.
  static Image forWriting(const FrameFormat& format, int buffer);
};

}  // namespace ispd
