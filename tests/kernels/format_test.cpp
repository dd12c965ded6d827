#include <cmath>

#include "tests/kernels/harness.h"
#include "tests/reference/color.h"

namespace ispd::test {
namespace {

using namespace reference;

constexpr YuvEncoding kLimited601{YuvMatrix::Bt601, YuvRange::Limited};
constexpr YuvEncoding kLimited709{YuvMatrix::Bt709, YuvRange::Limited};
constexpr std::array<YuvEncoding, 4> kEncodings{{{}, kLimited601, {YuvMatrix::Bt709}, kLimited709}};

Encoding modelOf(YuvEncoding encoding) {
  return {encoding.matrix == YuvMatrix::Bt709, encoding.range == YuvRange::Limited};
}

Sampling samplingOf(const std::string& format) {
  const Size subsampling = PixelFormat::named(format).subsampling;
  return {subsampling.width, subsampling.height};
}

Planes unchanged(const Planes& picture) {
  return picture;
}

std::vector<long> countsOf(const Raster& plane, int bits) {
  std::vector<long> counts;
  for (const double sample : plane.samples)
    counts.push_back(std::lround(sample * ((1 << bits) - 1)));
  return counts;
}

KERNEL_SUITE(Packings, Target::Cpu, Target::Gpu, Target::GpuAligned);

TEST_P(Packings, ReadsEveryBitOfBytesAndWords) {
  for (const char* format : {"GREY", "Y10", "Y16"})
    expectModel({formatOf(format, {}), {}, "Y16"}, unchanged, {0.003});
}

TEST_P(Packings, ReadsEveryBitOfPackedSamples) {
  for (const char* format : {"Y10P", "Y12P", "Y14P", "IPU3_Y10"})
    expectModel({formatOf(format, {}), {}, "Y16"}, unchanged, {0.003});
}

TEST_P(Packings, ReadsYuv) {
  for (const char* format : {"NV12", "UYVY", "YUV420P10"}) {
    for (const YuvEncoding encoding : kEncodings) {
      expectModel({formatOf(format, {}, encoding), {}, "RGB24"},
                  [&](const Planes& yuv) { return Planes{toRgb(yuv, modelOf(encoding))}; });
    }
  }
}

TEST_P(Packings, WritesYuv) {
  for (const char* format : {"NV12", "YU12", "YUYV"}) {
    for (const YuvEncoding encoding : kEncodings) {
      expectModel({formatOf("RGB24", {}), {}, format, encoding},
                  [&](const Planes& rgb) { return toYuv(rgb.main, modelOf(encoding), samplingOf(format)); });
    }
  }
}

TEST_P(Packings, WritesRgb) {
  expectModel({formatOf("RGB48", {}), {}, "XRGB8888"}, unchanged, {0.501});
  expectModel({formatOf("RGBA", {}), {}, "RGB48"}, unchanged, kExact);
}

KERNEL_SUITE(Formats, Target::Cpu, Target::Gpu);

TEST_P(Formats, ReadsLiteralBytes) {
  const auto read = [](const char* format, int width, Bytes bytes) {
    const FrameFormat input = formatOf(format, {width, 1});
    bytes.resize(input.byteSize());
    return countsOf(run({input, {}, "Y16"}, bytes).pictures[0].main, input.pixel.bits);
  };
  using Counts = std::vector<long>;
  EXPECT_EQ(read("Y10P", 4, {0xff, 0x00, 0x55, 0xaa, 0x93}), (Counts{0x3ff, 0x000, 0x155, 0x2aa}));
  EXPECT_EQ(read("IPU3_Y10", 4, {0xff, 0x03, 0x50, 0x95, 0xaa}), (Counts{0x3ff, 0x000, 0x155, 0x2aa}));
  EXPECT_EQ(read("Y12P", 2, {0xab, 0x12, 0x3c}), (Counts{0xabc, 0x123}));
  EXPECT_EQ(read("Y14P", 4, {0xff, 0x00, 0x55, 0xaa, 0x3f, 0x50, 0xa9}),
            (Counts{0x3fff, 0x0000, 0x1555, 0x2aaa}));
  // A sample above its depth saturates.
  EXPECT_EQ(read("Y10", 2, {0x55, 0x01, 0x00, 0x04}), (Counts{0x155, 0x3ff}));
}

TEST_P(Formats, ReadsSamplesHighInTheWord) {
  for (const auto& [name, shift] : {std::pair{"Y10", 6}, {"Y12", 4}, {"Y14", 1}}) {
    FrameFormat format = formatOf(name, {});
    format.shift = shift;
    expectModel({format, {}, "Y16"}, unchanged, {0.003});
  }
}

TEST_P(Formats, ReadsPaddedAndOddStrides) {
  for (const int stride : {801, 802}) {
    for (const char* name : {"GREY", "Y10", "Y10P", "Y14P", "IPU3_Y10"}) {
      FrameFormat format = formatOf(name, {});
      format.stride = stride;
      expectModel({format, {}, "Y16"}, unchanged, {0.003});
    }
    for (const char* name : {"NV12", "UYVY", "YUV420P10"}) {
      FrameFormat format = formatOf(name, {});
      format.stride = stride;
      expectModel({format, {}, "RGB24"}, [](const Planes& yuv) { return Planes{toRgb(yuv, {})}; });
    }
  }
}

TEST_P(Formats, PassesYuvThroughExactly) {
  for (const auto& [from, to] : {std::pair{"NV12", "NV12"}, {"YU12", "NV12"}, {"YUYV", "YUYV"}})
    expectModel({formatOf(from, {}, kLimited709), {}, to}, unchanged, kExact);
}

TEST_P(Formats, ChangesChromaSampling) {
  for (const auto& [from, to] : {std::pair{"YUYV", "NV12"}, {"YUV444P", "YU12"}, {"NV12", "YUYV"}}) {
    const Sampling sampling = samplingOf(to);
    expectModel({formatOf(from, {}), {}, to}, [&](const Planes& yuv) { return withSampling(yuv, sampling); });
  }
}

TEST_P(Formats, ChangesRangeAndMatrix) {
  for (const YuvEncoding from : {YuvEncoding{}, kLimited709}) {
    expectModel({formatOf("NV12", {}, from), {}, "NV12", kLimited601}, [&](const Planes& yuv) {
      // Each pixel keeps its chroma sample, which is not interpolated.
      const Raster repeated = Raster::of(yuv.main.width, yuv.main.height, 2,
                                         [&](int x, int y, int c) { return yuv.chroma(x / 2, y / 2, c); });
      return toYuv(toRgb({yuv.main, repeated}, modelOf(from)), modelOf(kLimited601), {2, 2});
    });
  }
}

TEST_P(Formats, ConvertsToAndFromGrey) {
  expectModel({formatOf("RGB24", {}), {}, "GREY", kLimited709},
              [](const Planes& rgb) { return Planes{toYuv(rgb.main, modelOf(kLimited709), {}).main}; });
  expectModel(
      {formatOf("NV12", {}), {}, "GREY"}, [](const Planes& yuv) { return Planes{yuv.main}; }, kExact);
  expectModel({formatOf("GREY", {}), {}, "NV12", kLimited601}, [](const Planes& grey) {
    const Raster rgb =
        Raster::of(grey.main.width, grey.main.height, 3, [&](int x, int y, int) { return grey.main(x, y); });
    return toYuv(rgb, modelOf(kLimited601), {2, 2});
  });
}

TEST_P(Formats, WritesOpaqueAlpha) {
  const Job job{formatOf("RGB24", {2, 1}), {}, "RGBA"};
  EXPECT_EQ(run(job, Bytes{1, 2, 3, 4, 5, 6}).bytes[0], (Bytes{1, 2, 3, 255, 4, 5, 6, 255}));
  expectModel(job, unchanged, kExact);
}

TEST_P(Formats, GivesColourBarsTheirPublishedValues) {
  // White, yellow, cyan, green, magenta, red, blue and black, each two pixels wide.
  Bytes bars;
  for (const int rgb : {7, 6, 3, 2, 5, 4, 1, 0}) {
    for (int i = 0; i < 6; ++i)
      bars.push_back(rgb & 4 >> i % 3 ? 255 : 0);
  }
  const auto yuyv = [&](YuvEncoding encoding) {
    return run({formatOf("RGB24", {16, 1}), {}, "YUYV", encoding}, bars).bytes[0];
  };
  EXPECT_EQ(yuyv(kLimited601),
            (Bytes{235, 128, 235, 128, 210, 16, 210, 146, 170, 166, 170, 16,  145, 54,  145, 34,
                   106, 202, 106, 222, 81,  90, 81,  240, 41,  240, 41,  110, 16,  128, 16,  128}));
  EXPECT_EQ(yuyv(kLimited709),
            (Bytes{235, 128, 235, 128, 219, 16,  219, 138, 188, 154, 188, 16,  173, 42,  173, 26,
                   78,  214, 78,  230, 63,  102, 63,  240, 32,  240, 32,  118, 16,  128, 16,  128}));
}

}  // namespace
}  // namespace ispd::test
