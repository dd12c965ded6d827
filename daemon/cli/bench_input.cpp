#include "daemon/cli/bench_input.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "daemon/sources/registry.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr int kFrames = 3;

void putWord(uint8_t* place, int word) {
  place[0] = static_cast<uint8_t>(word);
  place[1] = static_cast<uint8_t>(word >> 8);
}

/// The same samples, at the stride and shift of `to`.
Bytes withLayout(const Bytes& frame, const FrameFormat& from, const FrameFormat& to) {
  const PlaneLayout in = from.planes().front();
  const PlaneLayout out = to.planes().front();
  Bytes result(to.byteSize());
  for (size_t y = 0; y < size_t(in.rows); ++y) {
    uint8_t* row = &result[y * out.stride];
    std::copy_n(&frame[y * in.stride], in.rowBytes, row);
    for (int x = 0; to.shift && x < in.rowBytes; x += 2)
      putWord(row + x, (row[x] | row[x + 1] << 8) << to.shift);
  }
  return result;
}

BenchInput fromSimulatedCamera(const FrameFormat& format) {
  const std::unique_ptr<Source> camera = createSource("simulated");
  camera->set("format", format.pixel.name);
  camera->set("size", toString(format.size));
  const StreamInfo stream = camera->open();
  BenchInput input{.sensor = stream.sensor};
  Bytes frame(stream.format.byteSize());
  for (int i = 0; i < kFrames && camera->read(frame); ++i)
    input.frames.push_back(withLayout(frame, stream.format, format));
  return input;
}

/// Smooth waves, hard edges and noise, in every plane alike.
Bytes noisyPicture(const FrameFormat& format, std::minstd_rand& random) {
  const int sampleBytes = format.pixel.packing == Packing::Word ? 2 : 1;
  const float scale = float(1 << (format.pixel.bits - 8));
  std::normal_distribution<float> noise(0, 6);
  Bytes frame(format.byteSize());
  for (const PlaneLayout& plane : format.planes()) {
    for (int y = 0; y < plane.rows; ++y) {
      uint8_t* row = &frame[plane.offset + size_t(y) * plane.stride];
      for (int x = 0; x < plane.rowBytes / sampleBytes; ++x) {
        const float square = (x / 96 + y / 64) % 2 ? 25 : -25;
        const float level = 128 + square + 40 * std::sin(float(x + 2 * y) / 50) + noise(random);
        const int sample = static_cast<int>(std::clamp(level, 0.f, 255.f) * scale);
        if (sampleBytes == 2)
          putWord(row + 2 * x, sample << format.shift);
        else
          row[x] = static_cast<uint8_t>(sample);
      }
    }
  }
  return frame;
}

}  // namespace

BenchInput makeBenchInput(const FrameFormat& format) {
  if (format.isRaw())
    return fromSimulatedCamera(format);
  std::minstd_rand random;
  BenchInput input;
  for (int i = 0; i < kFrames; ++i)
    input.frames.push_back(noisyPicture(format, random));
  return input;
}

}  // namespace ispd::cli
