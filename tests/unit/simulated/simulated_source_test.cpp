#include "daemon/sources/simulated/simulated_source.h"

#include <algorithm>
#include <numeric>

#include "daemon/sources/simulated/sensor_model.h"
#include "isp/image/raw_samples.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

using Settings = std::initializer_list<std::pair<std::string_view, std::string_view>>;
using Samples = std::vector<float>;

constexpr Size kSize{320, 180};

/// A camera with every flaw turned off but those in `settings`.
struct Camera {
  explicit Camera(Settings settings = {}) {
    for (std::string_view flaw : {"shake", "motion", "noise", "shading", "hot_pixels"})
      source->set(flaw, "0");
    source->set("size", "320x180");
    source->set("format", "SRGGB16");
    for (const auto& [name, value] : settings)
      source->set(name, value);
    info = source->open();
  }

  /// The next frame, as shares of the range above black.
  Samples capture() {
    std::vector<uint8_t> bytes(info.format.byteSize());
    metadata = source->read(bytes).value_or(FrameMetadata{});
    const float black = info.sensor.blackLevel.value_or(std::array<float, 4>{})[0];
    const auto full = static_cast<float>((1 << info.format.pixel.bits) - 1);
    Samples samples;
    for (size_t i = 0; i + 1 < bytes.size(); i += 2)
      samples.push_back(((bytes[i] + 256 * bytes[i + 1]) / full - black) / (1 - black));
    return samples;
  }

  Vector3 patch(const Samples& frame, int column, int row) const {
    const auto corners = simulatedChartCorners(kSize);
    const int left = std::lerp(corners[0][0], corners[1][0], column / 5.0f);
    const int top = std::lerp(corners[0][1], corners[3][1], row / 3.0f);
    Vector3 color{};
    for (int y = top; y < top + 2; ++y) {
      for (int x = left; x < left + 2; ++x)
        color[colorAt(info.format.pixel.order, x, y)] = frame[y * kSize.width + x];
    }
    return color;
  }

  std::unique_ptr<Source> source = makeSimulatedSource();
  StreamInfo info;
  FrameMetadata metadata;
};

double sum(std::span<const float> samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0);
}

int countChanged(const Samples& a, const Samples& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to());
}

TEST(SimulatedCamera, ChartDevelopsToItsSrgbValuesInAnyOrderAndLight) {
  struct Patch {
    int column, row;
    Vector3 srgb;
  };
  const Settings cases{{"SRGGB16", "2800"}, {"SGRBG14", "4500"}, {"SGBRG12", "6500"}, {"SBGGR16", "9000"}};
  for (const auto& [format, kelvin] : cases) {
    Camera camera({{"format", format}, {"temperature", kelvin}});
    const Samples frame = camera.capture();
    const Vector3 grey = camera.patch(frame, 2, 3);
    constexpr float kGreyInLinearLight = 0.3515f;
    const Matrix3 develop = camera.info.sensor.colorMatrix().value_or(Matrix3{}) *
                            Matrix3::diagonal({1 / grey[0], 1 / grey[1], 1 / grey[2]});
    for (const Patch& patch : {Patch{0, 0, {115, 82, 68}}, Patch{5, 0, {103, 189, 170}},
                               Patch{2, 2, {175, 54, 60}}, Patch{5, 3, {52, 52, 52}}}) {
      const Vector3 color = develop * camera.patch(frame, patch.column, patch.row);
      for (size_t c = 0; c < 3; ++c)
        EXPECT_NEAR(269.025 * std::pow(color[c] * kGreyInLinearLight, 1 / 2.4) - 14.025, patch.srgb[c], 1);
    }
  }
}

TEST(SimulatedCamera, TheLampShowsOnlyWithTheFilterOutAndInOneColour) {
  Camera camera({{"light", "0"}, {"lamp", "true"}});
  EXPECT_NEAR(camera.patch(camera.capture(), 0, 3)[1], 0, 1e-4);
  camera.source->setNight(true);
  const Samples frame = camera.capture();
  for (int column = 0; column < 6; ++column) {
    const Vector3 color = camera.patch(frame, column, 2);
    EXPECT_GT(color[1], 0.05);
    EXPECT_NEAR(color[0] / color[1], 1.12, 0.02);
    EXPECT_NEAR(color[2] / color[1], 1.04, 0.02);
  }
}

TEST(SimulatedCamera, TheLensTakesThreeFramesToArriveAndIsSharpAtTheSubject) {
  const Samples sharp = Camera().capture();
  Camera camera({{"focus_motor", "true"}, {"subject", "0.75"}});
  const Samples blurred = camera.capture();
  EXPECT_GT(countChanged(blurred, sharp), kSize.area() / 2);
  EXPECT_NEAR(sum(blurred) / sum(sharp), 1, 0.02);
  camera.source->moveLens(0.75f);
  EXPECT_EQ(camera.capture(), blurred);
  EXPECT_GT(countChanged(camera.capture(), sharp), kSize.area() / 2);
  EXPECT_EQ(camera.capture(), sharp);
}

TEST(SimulatedCamera, LightAndItsColourAreLive) {
  Camera camera;
  EXPECT_FALSE(camera.info.sensor.balance);
  const Vector3 before = camera.patch(camera.capture(), 1, 3);
  EXPECT_GT(before[1], 1.4f * std::max(before[0], before[2]));
  camera.source->set("light", "20");
  camera.source->set("temperature", "2800");
  const Vector3 after = camera.patch(camera.capture(), 1, 3);
  EXPECT_NEAR(after[1] / before[1], 0.5, 0.001);
  EXPECT_GT(after[0] / before[0], 0.6);
  EXPECT_LT(after[2] / before[2], 0.4);
  camera.source->set("light", "0");
  EXPECT_NEAR(sum(camera.capture()), 0, 0.01);
}

TEST(SimulatedCamera, BacklightBrightensTheWindowAlone) {
  Camera camera({{"light", "2"}});
  const Samples before = camera.capture();
  camera.source->set("backlight", "4");
  const Samples after = camera.capture();
  const int sky = 25 * kSize.width + 31;
  EXPECT_NEAR(after[sky] / before[sky], 16, 0.1);
  EXPECT_NEAR(static_cast<double>(countChanged(before, after)) / kSize.area(), 0.1, 0.01);
}

TEST(SimulatedCamera, SceneIsAboutNeutralWithAFewClippedPixels) {
  const Samples frame = Camera().capture();
  const Vector3 white = simulated::whiteResponse(4500);
  Vector3 total{};
  for (int i = 0; i < kSize.area(); ++i) {
    const int color = colorAt(BayerOrder::Rggb, i % kSize.width, i / kSize.width);
    total[color] += frame[i] / white[color];
  }
  EXPECT_NEAR(2 * total[0] / total[1], 1, 0.05);
  EXPECT_NEAR(2 * total[2] / total[1], 1, 0.05);
  const auto clipped = std::count(frame.begin(), frame.end(), 1.0f);
  EXPECT_GT(clipped, 0);
  EXPECT_LT(clipped, kSize.area() / 200);
}

TEST(SimulatedCamera, SeedSettlesEveryFrame) {
  const auto seeded = [](std::string_view seed) {
    return Camera({{"seed", seed}, {"noise", "1"}, {"shake", "2"}, {"motion", "1"}, {"hot_pixels", "9"}});
  };
  Camera camera = seeded("1"), twin = seeded("1");
  const Samples first = camera.capture();
  EXPECT_EQ(countChanged(first, twin.capture()), 0);
  EXPECT_EQ(countChanged(camera.capture(), twin.capture()), 0);
  EXPECT_GT(countChanged(first, seeded("2").capture()), kSize.area() / 2);
}

TEST(SimulatedCamera, NoiseFollowsTheSensorModel) {
  for (std::string_view light : {"0", "10"}) {
    Camera camera({{"light", light}});
    const Samples clean = camera.capture();
    camera.source->set("noise", "1");
    const Samples noisy = camera.capture();
    double mean = 0, variance = 0;
    for (size_t i = 0; i < clean.size(); ++i) {
      const double error = (noisy[i] - clean[i]) / simulated::noiseDeviation(clean[i], 8);
      mean += error / kSize.area();
      variance += error * error / kSize.area();
    }
    EXPECT_NEAR(mean, 0, 0.02);
    EXPECT_NEAR(variance, 1, 0.03);
  }
}

TEST(SimulatedCamera, ExposureAndGainActAfterTheirOwnDelays) {
  Camera camera({{"exposure_delay", "3"}, {"gain_delay", "1"}, {"format", "Y16"}});
  const float first = camera.patch(camera.capture(), 0, 3)[1];
  camera.source->requestExposure({5, 4});
  for (float exposureMs : {20, 20, 5, 5}) {
    const float level = camera.patch(camera.capture(), 0, 3)[1];
    EXPECT_EQ(camera.metadata.exposureMs, exposureMs);
    EXPECT_EQ(camera.metadata.analogueGain, 4);
    EXPECT_NEAR(level / first, exposureMs * 4 / (20 * 8), 0.001);
  }
  camera.source->requestExposure({500, 0});
  for (int i = 0; i < 3; ++i)
    camera.capture();
  EXPECT_NEAR(camera.metadata.exposureMs, 33.333, 0.001);
  EXPECT_EQ(camera.metadata.analogueGain, 1);
  EXPECT_EQ(camera.metadata.sequence, 7u);
  EXPECT_EQ(camera.metadata.timestampNs, 233'333'333);
}

TEST(SimulatedCamera, FlickerBandsUnlessTheExposureSpansWholeCycles) {
  const auto banding = [](std::string_view exposureMs) {
    Camera camera({{"exposure_ms", exposureMs}, {"gain", "1"}});
    const Samples steady = camera.capture();
    camera.source->set("flicker", "50");
    const Samples banded = camera.capture();
    double worst = 0;
    for (size_t start = 0; start < steady.size(); start += kSize.width) {
      const double ratio = sum({&banded[start], kSize.width}) / sum({&steady[start], kSize.width});
      worst = std::max(worst, std::abs(ratio - 1));
    }
    return worst;
  };
  EXPECT_NEAR(banding("5"), 0.3 * 2 / M_PI, 0.01);
  EXPECT_LT(banding("20"), 0.001);
}

TEST(SimulatedCamera, ObjectsMoveLocallyAndShakeMovesEverything) {
  const auto changedShare = [](Settings settings) {
    Camera camera(settings);
    const Samples first = camera.capture();
    return static_cast<double>(countChanged(first, camera.capture())) / kSize.area();
  };
  EXPECT_EQ(changedShare({}), 0);
  EXPECT_NEAR(changedShare({{"motion", "1"}}), 0.02, 0.018);
  EXPECT_GT(changedShare({{"shake", "1"}}), 0.5);
}

TEST(SimulatedCamera, ShadingDarkensCornersAndHotPixelsStayPut) {
  const Samples ideal = Camera().capture();
  const Samples shaded = Camera({{"shading", "0.5"}}).capture();
  const size_t centre = kSize.area() / 2 + kSize.width / 2;
  EXPECT_NEAR(shaded[1] / ideal[1], 0.5, 0.01);
  EXPECT_NEAR(shaded[centre] / ideal[centre], 1, 0.001);

  Camera camera({{"hot_pixels", "7"}});
  const Samples spotted = camera.capture();
  EXPECT_EQ(countChanged(spotted, ideal), 7);
  EXPECT_EQ(countChanged(spotted, camera.capture()), 0);
}

TEST(SimulatedCamera, PacksRowsAsV4l2LaysThemOut) {
  using Bytes = std::vector<uint8_t>;
  const auto pack = [](std::string_view name, const std::vector<uint16_t>& counts) {
    const PixelFormat& format = PixelFormat::named(name);
    Bytes bytes(format.rowBytes(static_cast<int>(counts.size())), 0xee);
    packRow(format, counts, bytes);
    return bytes;
  };
  EXPECT_EQ(pack("GREY", {1, 254}), (Bytes{1, 254}));
  EXPECT_EQ(pack("Y10P", {0x3fc, 0x005, 0x202, 0x0ff, 0x3ff}),
            (Bytes{255, 1, 128, 63, 0xe4, 255, 0, 0, 0, 3}));
  EXPECT_EQ(pack("Y12P", {0xabc, 0x123}), (Bytes{0xab, 0x12, 0x3c}));
  EXPECT_EQ(pack("Y14P", {0x3fc1, 0x007f, 0x0080, 0x00e1}), (Bytes{255, 1, 2, 3, 0xc1, 0x0f, 0x84}));

  std::vector<uint16_t> counts(26);
  counts[1] = counts[24] = counts[25] = 0x3ff;
  Bytes expected(64);
  expected[1] = 0xfc, expected[2] = 0x0f, expected[30] = expected[32] = 0xff, expected[31] = expected[33] = 3;
  EXPECT_EQ(pack("IPU3_Y10", counts), expected);
}

TEST(SimulatedCamera, GivesEveryRawFormatAtAwkwardSizes) {
  for (const PixelFormat& format : PixelFormat::all()) {
    if (format.model != ColorModel::Bayer && format.model != ColorModel::Mono)
      continue;
    for (std::string_view size : {"2x2", "27x3", "3x51"}) {
      Camera camera({{"format", format.name}, {"size", size}, {"shake", "3"}, {"light", "0"}});
      ASSERT_TRUE(camera.info.format.isRaw());
      std::vector<uint8_t> frame(camera.info.format.byteSize(), 0xee);
      ASSERT_TRUE(camera.source->read(frame));
      const std::vector<uint16_t> black(camera.info.format.size.width, (1 << format.bits) / 16);
      std::vector<uint8_t> row(format.rowBytes(camera.info.format.size.width));
      packRow(format, black, row);
      EXPECT_TRUE(std::equal(row.rbegin(), row.rend(), frame.rbegin())) << format.name << ' ' << size;
    }
  }
}

TEST(SimulatedCamera, RefusesWhatNoSensorGives) {
  EXPECT_TRUE(failsWith([] { return Camera({{"format", "NV12"}}); }, {"NV12", "Bayer or mono"}));
  EXPECT_TRUE(failsWith([] { return Camera({{"size", "16000x16000"}}); }, {"too large"}));
}

}  // namespace
}  // namespace ispd::test
