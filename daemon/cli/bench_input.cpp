#include "daemon/cli/bench_input.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "daemon/sources/registry.h"
#include "isp/base/text.h"
#include "isp/image/raw_samples.h"

namespace ispd::cli {
namespace {

using Bytes = std::vector<uint8_t>;

struct Pan {
  float x;
  float y;
};

/// Each frame's offset in pixels. The frames repeat in a cycle, and no two have the same offset.
constexpr std::array<Pan, 3> kPans{{{0, 0}, {6.4f, 2.3f}, {2.7f, 4.6f}}};

/// A still scene needs more frames, or its noise would repeat too soon to average out.
std::vector<Pan> pansOf(BenchScene scene) {
  return scene == BenchScene::LitAndStill ? std::vector<Pan>(8) : std::vector(kPans.begin(), kPans.end());
}

/// The simulated camera is slow, so a larger frame repeats one of at most this size.
constexpr Size kLargestView{960, 540};

Bytes tiled(const FrameView& view, const FrameFormat& format, Pan pan) {
  const std::vector<uint16_t> counts = unpackRaw(view);
  const Size size = view.format->size;
  // Even steps keep a mosaic's phase. The camera's own shake adds the fractions.
  const int left = int(pan.x) & ~1;
  const int top = int(pan.y) & ~1;
  const PlaneLayout plane = format.planes().front();
  Bytes frame(format.byteSize());
  std::vector<uint16_t> row(format.size.width);
  for (int y = 0; y < format.size.height; ++y) {
    const uint16_t* from = &counts[size_t((y + top) % size.height) * size.width];
    for (int x = 0, column = left % size.width; x < format.size.width; ++x) {
      row[x] = static_cast<uint16_t>(from[column] << format.shift);
      column = column + 1 < size.width ? column + 1 : 0;
    }
    packRow(format.pixel, row, std::span(frame).subspan(size_t(y) * plane.stride, plane.rowBytes));
  }
  return frame;
}

BenchInput fromSimulatedCamera(const FrameFormat& format, BenchScene scene) {
  const std::unique_ptr<Source> camera = createSource("simulated");
  camera->set("format", format.pixel.name);
  camera->set("size", toString(Size{std::min(roundUp(format.size.width, 4), kLargestView.width),
                                    std::min(roundUp(format.size.height, 2), kLargestView.height)}));
  const bool lit = scene == BenchScene::LitAndStill;
  camera->set("light", lit ? "600" : "5");
  camera->set("gain", lit ? "1" : "64");
  if (lit) {
    camera->set("shake", "0");
    camera->set("motion", "0");
  }
  const StreamInfo stream = camera->open();
  BenchInput input{.sensor = stream.sensor};
  Bytes view(stream.format.byteSize());
  for (const Pan pan : pansOf(scene)) {
    camera->read(view);
    input.frames.push_back(tiled({&stream.format, view}, format, pan));
  }
  return input;
}

/// Along one axis: smooth waves, and an edge now and then.
std::vector<float> profile(int samples, int pixels, float start) {
  std::vector<float> levels(samples);
  for (int i = 0; i < samples; ++i) {
    const float place = start + float(i) * float(pixels) / float(samples);
    levels[i] = 0.4f * std::sin(place / 23) + 0.25f * std::sin(place / 3.7f) +
                0.35f * std::clamp(30 * std::sin(place / 31), -1.f, 1.f);
  }
  return levels;
}

/// A test pattern of crossed waves with noise, the same in every plane.
Bytes noisyPicture(const FrameFormat& format, Pan pan, float sigma, std::minstd_rand& random) {
  // Each row starts at a random offset in one noise table.
  constexpr size_t kNoiseStarts = 1 << 16;
  std::vector<float> noise(kNoiseStarts + format.planes().front().rowBytes + format.size.width);
  std::normal_distribution<float> gaussian(0, sigma);
  std::ranges::generate(noise, [&] { return gaussian(random); });

  const int sampleBytes = format.pixel.packing == Packing::Word ? 2 : 1;
  const auto scale = float(1 << (format.pixel.bits - 8));
  Bytes frame(format.byteSize());
  for (const PlaneLayout& plane : format.planes()) {
    const std::vector<float> across = profile(plane.rowBytes / sampleBytes, format.size.width, pan.x);
    const std::vector<float> down = profile(plane.rows, format.size.height, pan.y);
    for (size_t y = 0; y < down.size(); ++y) {
      uint8_t* row = &frame[plane.offset + y * plane.stride];
      const float* grain = &noise[random() % kNoiseStarts];
      for (size_t x = 0; x < across.size(); ++x) {
        const float level = std::clamp(128 + 45 * (across[x] + down[y]) + grain[x], 0.f, 255.f);
        const int sample = static_cast<int>(level * scale) << format.shift;
        row[sampleBytes * x] = static_cast<uint8_t>(sample);
        if (sampleBytes == 2)
          row[2 * x + 1] = static_cast<uint8_t>(sample >> 8);
      }
    }
  }
  return frame;
}

}  // namespace

BenchInput makeBenchInput(const FrameFormat& format, BenchScene scene) {
  if (format.isRaw())
    return fromSimulatedCamera(format, scene);
  std::minstd_rand random;
  BenchInput input;
  for (const Pan pan : pansOf(scene))
    input.frames.push_back(noisyPicture(format, pan, scene == BenchScene::LitAndStill ? 1 : 6, random));
  return input;
}

}  // namespace ispd::cli
