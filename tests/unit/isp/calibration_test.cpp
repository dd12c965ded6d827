#include "isp/calibration/calibration.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "daemon/sources/simulated/sensor_model.h"
#include "daemon/sources/simulated/simulated_source.h"
#include "isp/image/raw_samples.h"
#include "tests/support/errors.h"

namespace ispd::calibration {
namespace {

using test::failsWith;

constexpr Size kSize{320, 240};
constexpr float kLargest = 4095;
constexpr float kBlack = 256;

const SensorProfile& knownBlack() {
  constexpr float kLevel = kBlack / kLargest;
  static const SensorProfile kProfile{.blackLevel = {{kLevel, kLevel, kLevel, kLevel}}};
  return kProfile;
}

/// A 12-bit GRBG frame of `counts(x, y, colour)` above black, with noise of 3 counts.
Capture captureOf(const std::function<float(int, int, int)>& counts) {
  const FrameFormat format{PixelFormat::named("SGRBG12"), kSize};
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 3);
  std::vector<uint8_t> bytes;
  for (int y = 0; y < kSize.height; ++y) {
    for (int x = 0; x < kSize.width; ++x) {
      const float value = kBlack + counts(x, y, colorAt(format.pixel.order, x, y)) + noise(random);
      const auto count = std::lround(std::clamp(value, 0.0f, kLargest));
      bytes.insert(bytes.end(), {static_cast<uint8_t>(count), static_cast<uint8_t>(count >> 8)});
    }
  }
  return Capture({&format, bytes});
}

/// Off centre, and losing more red than blue.
float lens(int x, int y, int color) {
  const float squared = (std::pow(x - 170.0f, 2.0f) + std::pow(y - 110.0f, 2.0f)) / (200 * 200);
  return Vector3{0.6f, 1, 0.5f}[color] / std::pow(1 + (0.9f - 0.2f * color) * squared, 2.0f);
}

Capture simulatedChart(const std::vector<std::pair<const char*, const char*>>& settings) {
  const std::unique_ptr<Source> camera = makeSimulatedSource();
  camera->set("size", "640x360");
  camera->set("format", "SGRBG12");
  for (const auto& [name, value] : settings)
    camera->set(name, value);
  const FrameFormat format = camera->open().format;
  std::vector<uint8_t> bytes(format.byteSize());
  const FrameMetadata metadata = camera->read(bytes).value_or(FrameMetadata{});
  return Capture({&format, bytes, metadata});
}

TEST(RawSamples, UndoEveryPackingWithPaddedRows) {
  for (const PixelFormat& pixel : PixelFormat::all()) {
    if (pixel.model != ColorModel::Bayer)
      continue;
    const size_t rowBytes = pixel.rowBytes(54);
    const FrameFormat format{pixel, {54, 2}, static_cast<int>(rowBytes) + 6};
    std::vector<uint16_t> counts(108);
    for (size_t i = 0; i < counts.size(); ++i)
      counts[i] = (i * 40503) % (1 << pixel.bits);
    std::vector<uint8_t> bytes(format.byteSize(), 0xff);
    for (size_t y = 0; y < 2; ++y)
      packRow(pixel, std::span(counts).subspan(54 * y, 54),
              std::span(bytes).subspan(y * format.stride, rowBytes));
    EXPECT_EQ(unpackRaw({&format, bytes}), counts) << pixel.name;
  }
  const FrameFormat shifted{PixelFormat::named("Y10"), {1, 1}, 0, 6};
  EXPECT_EQ(unpackRaw({&shifted, std::vector<uint8_t>{0x7f, 0x80}}), std::vector<uint16_t>{513});
  const FrameFormat moved{.pixel = PixelFormat::named("GREY"), .size = {1, 1}, .offset = 1};
  EXPECT_EQ(unpackRaw({&moved, std::vector<uint8_t>{7, 9}}), std::vector<uint16_t>{9});
}

TEST(DarkCalibration, FindsBlackHotPixelsAndReadNoise) {
  Capture capture = captureOf([](int x, int y, int color) {
    return (x == 0 && y == 0) || ((x == 100 || x == 102) && y == 51) ? 60.0f : 2.0f * color;
  });
  EXPECT_FALSE(calibrateDark(capture, {}).found.noise);

  capture.gain = 4;
  const Calibration result = calibrateDark(capture, {.noise = SensorNoise{1e-4f, 1}});
  const std::array<float, 4> black = result.found.blackLevel.value_or(std::array<float, 4>{});
  for (size_t place = 0; place < 4; ++place)
    EXPECT_NEAR(black[place] * kLargest, kBlack + (std::array{2, 0, 4, 2}[place]), 0.2);
  EXPECT_EQ(result.found.hotPixels, (std::vector<std::array<int, 2>>{{0, 0}, {100, 51}, {102, 51}}));
  const SensorNoise noise = result.found.noise.value_or(SensorNoise{});
  EXPECT_NEAR(std::sqrt(noise.amplified(4).read) * (kLargest - kBlack), 3, 0.1);
  EXPECT_EQ(noise.shot, 1e-4f);
  EXPECT_GT(result.errorBefore, 50);
  EXPECT_LT(result.errorAfter, 18);
}

TEST(DarkCalibration, FindsColumnOffsets) {
  EXPECT_TRUE(
      calibrateDark(captureOf([](int, int, int) { return 0.0f; }), {}).found.columnOffsets.levels.empty());

  const auto offset = [](int x) { return x == 40 ? 50 : 3 * std::sin(static_cast<float>(x * x)); };
  Capture capture = captureOf([&](int x, int y, int) { return offset(x) + (x == 9 && y == 7 ? 900.0f : 0); });
  capture.gain = 4;
  const SensorProfile found = calibrateDark(capture, {}).found;
  EXPECT_EQ(found.columnOffsets.gain, 4);
  ASSERT_EQ(std::ssize(found.columnOffsets.levels), kSize.width);
  const std::array<float, 4> black = found.blackLevel.value_or(std::array<float, 4>{});
  for (int x = 0; x < kSize.width; ++x)
    EXPECT_NEAR((black[x % 2] + found.columnOffsets.levels[x]) * kLargest, kBlack + offset(x), 0.8) << x;
  EXPECT_EQ(found.hotPixels, (std::vector<std::array<int, 2>>{{9, 7}}));
  EXPECT_NEAR(std::sqrt(found.noise.value_or(SensorNoise{}).amplified(4).read) * (kLargest - kBlack), 3, 0.4);
}

TEST(DarkCalibration, LeavesOutWhatAMaskHasBlanked) {
  Capture capture = captureOf([](int x, int y, int) {
    const bool masked = x < 130 || (x < 250 && y >= 100 && y < 200);
    return masked ? -999.0f : x == 200 && y == 20 ? 90.0f : x == 180 ? 60.0f : 0;
  });
  capture.gain = 1;
  capture.hideBlanked();
  const Calibration result = calibrateDark(capture, {});
  for (const float black : result.found.blackLevel.value_or(std::array<float, 4>{}))
    EXPECT_NEAR(black * kLargest, kBlack, 0.3);
  EXPECT_EQ(result.found.hotPixels, (std::vector<std::array<int, 2>>{{200, 20}}));
  for (int x = 0; x < kSize.width; ++x)
    EXPECT_NEAR(result.found.columnOffsets.levels.at(x) * kLargest, x == 180 ? 60 : 0, 1) << x;
  EXPECT_NEAR(std::sqrt(result.found.noise.value_or(SensorNoise{}).read) * (kLargest - kBlack), 3, 0.15);
  EXPECT_NE(result.warnings.at(0).find("privacy mask"), std::string::npos);

  // A sensor with black at 0 gives zeros of its own.
  Capture clipped = captureOf([](int, int, int) { return -kBlack; });
  clipped.hideBlanked();
  EXPECT_EQ(clipped.hiddenShare({0, 0, kSize}), 0);
}

TEST(DarkCalibration, RefusesLight) {
  const auto dark = [](auto counts) { return [=] { calibrateDark(captureOf(counts), {}); }; };
  EXPECT_TRUE(failsWith(dark([](int, int, int) { return 900.0f; }), {"not a dark frame"}));
  EXPECT_TRUE(failsWith(dark([](int x, int y, int c) { return 50 * lens(x, y, c); }), {"not a dark frame"}));
  EXPECT_TRUE(failsWith(dark([](int x, int, int) { return x % 53 == 0 ? 99.0f : 0; }), {"pixels are lit"}));
  EXPECT_TRUE(failsWith(dark([](int, int, int) { return -999.0f; }), {"clipped"}));
}

TEST(FlatCalibration, UndoesEachColoursShadingUpToTheEdges) {
  const Calibration result =
      calibrateFlat(captureOf([](int x, int y, int c) { return 3000 * lens(x, y, c); }), knownBlack(), 3000);
  ASSERT_EQ(result.found.shading.entries.size(), 1u);
  const auto& [kelvin, table] = result.found.shading.entries[0];
  EXPECT_EQ(kelvin, 3000);
  for (const int y : {0, 33, 110, 239}) {
    for (const int x : {0, 77, 170, 319}) {
      const Vector3 gains = table.at((x + 0.5f) / kSize.width, (y + 0.5f) / kSize.height);
      for (int c = 0; c < 3; ++c)
        EXPECT_NEAR(gains[c] * lens(x, y, c) / lens(170, 110, c), 1, 0.015) << x << "," << y << " " << c;
    }
  }
  EXPECT_GT(result.errorBefore, 60);
  EXPECT_LT(result.errorAfter, 1.5);
}

TEST(FlatCalibration, DoesNotTakeAMaskForShading) {
  const auto masked = [](int side) {
    Capture capture = captureOf([&](int x, int y, int c) {
      return x >= 40 && x < 40 + side && y >= 40 && y < 40 + side ? -999 : 3000 * lens(x, y, c);
    });
    capture.hideBlanked();
    return calibrateFlat(capture, knownBlack());
  };
  EXPECT_LT(masked(2).errorAfter, 1.5);
  EXPECT_TRUE(failsWith([&] { masked(20); }, {"privacy mask"}));
}

TEST(FlatCalibration, RefusesWhatIsNotOne) {
  const auto flat = [](auto light) {
    return [=] {
      calibrateFlat(captureOf([&](int x, int y, int c) { return light(x, y) * lens(x, y, c); }),
                    knownBlack());
    };
  };
  EXPECT_TRUE(failsWith(flat([](int, int) { return 4500; }), {"clipped"}));
  EXPECT_TRUE(failsWith(flat([](int x, int) { return x > 150 ? 9000 : 200; }), {"not a flat field"}));
  EXPECT_TRUE(failsWith(flat([](int, int) { return 200; }), {"too dark"}));
  EXPECT_TRUE(failsWith(flat([](int x, int y) { return x > 90 && y > 70 ? 2000 : 3000; }), {"detail"}));
  EXPECT_TRUE(failsWith(flat([](int, int y) { return 2500 + 400 * std::sin(y / 10.0f); }), {"bands"}));
  EXPECT_TRUE(failsWith(
      [] { calibrateFlat(captureOf([](int x, int, int) { return 1000 + 6.0f * x; }), knownBlack()); },
      {"one side"}));
}

TEST(ChartCalibration, RecoversTheSimulatedSensorThroughItsShading) {
  const Capture capture =
      simulatedChart({{"shading", "0.6"}, {"temperature", "3200"}, {"light", "480"}, {"gain", "1"}});
  const simulated::LensShading shading(0.6f);
  ShadingTable table{{17, 17}};
  for (int y = -8; y <= 8; ++y) {
    for (int x = -8; x <= 8; ++x) {
      const float squared = (256.0f * x * x + 81.0f * y * y) / (64 * (256 + 81));
      const auto gain = [&](int c) { return 1 / shading.transmission(c, squared); };
      table.gains.push_back({gain(0), gain(1), gain(2)});
    }
  }
  SensorProfile known = knownBlack();
  known.shading.entries = {{.value = table}};

  const Calibration result = calibrateChart(capture, known, simulatedChartCorners(capture.size()));
  EXPECT_GT(result.errorBefore, 8);
  EXPECT_LT(result.errorAfter, 1);
  const auto [kelvin, grey] = result.found.ctCurve.entries.at(0);
  EXPECT_NEAR(kelvin, 3200, 300);
  EXPECT_NEAR(grey.red, simulated::whiteResponse(3200)[0], 0.01);
  EXPECT_NEAR(grey.blue, simulated::whiteResponse(3200)[2], 0.01);
  for (size_t i = 0; i < 9; ++i) {
    EXPECT_NEAR(result.found.colorMatrices.entries.at(0).value.rows[i / 3][i % 3],
                simulated::kColorMatrix.rows[i / 3][i % 3], 0.03);
  }
  const float variance = result.found.noise.value_or(SensorNoise{}).variance(0.3f);
  EXPECT_NEAR(std::sqrt(variance) / simulated::noiseDeviation(0.3f, 1), 1, 0.1);
}

TEST(ChartCalibration, RefusesWrongCornersAndExposures) {
  const Capture good = simulatedChart({});
  const ChartCorners right = simulatedChartCorners(good.size());
  const auto chart = [&](const Capture& capture, ChartCorners corners) {
    return [&capture, corners] { calibrateChart(capture, knownBlack(), corners); };
  };
  const auto [a, b, c, d] = right;
  EXPECT_TRUE(failsWith(chart(good, {c, d, a, b}), {"white to black"}));
  EXPECT_TRUE(failsWith(chart(good, {b, c, d, a}), {"corners"}));
  EXPECT_TRUE(failsWith(chart(good, {a, b, d, c}), {"do not go round"}));
  EXPECT_TRUE(failsWith(chart(good, {a, a, a, a}), {"do not go round"}));
  EXPECT_TRUE(failsWith(chart(good, {a, {700, 20}, c, d}), {"outside the frame"}));
  EXPECT_TRUE(failsWith(chart(good, {{{0, 0}, {300, 0}, {300, 200}, {0, 200}}}), {"cut off"}));
  EXPECT_TRUE(failsWith(chart(good, {{{10, 10}, {30, 10}, {30, 22}, {10, 22}}}), {"too small"}));
  ChartCorners off = right;
  for (auto& corner : off)
    corner[0] += (b[0] - a[0]) / 13;
  EXPECT_TRUE(failsWith(chart(good, off), {"not of one colour"}));
  EXPECT_TRUE(failsWith(chart(simulatedChart({{"light", "120"}}), right), {"clipped"}));
  EXPECT_TRUE(failsWith(chart(simulatedChart({{"light", "4"}}), right), {"too dark"}));
}

TEST(Calibration, ReplacesTheSameLightAndKeepsOthers) {
  SensorProfile profile{.hotPixels = {{1, 2}}};
  profile.ctCurve.entries = {{3000, {0.8f, 0.4f}}, {6400, {0.5f, 0.7f}}};
  profile.shading.entries = {{3000, {{2, 2}, {{1, 1, 1}, {3, 3, 3}, {1, 1, 1}, {3, 3, 3}}}}};
  Calibration result;
  result.found.ctCurve.entries = {{4000, {0.7f, 0.5f}}, {6500, {0.4f, 0.7f}}};
  result.found.shading.entries = {{6500, {{3, 2}, std::vector<Vector3>(6, {1, 1, 1})}}};
  result.addTo(profile);

  std::vector<float> reds;
  reds.reserve(profile.ctCurve.entries.size());
  for (const auto& entry : profile.ctCurve.entries)
    reds.push_back(entry.value.red);
  EXPECT_EQ(reds, (std::vector{0.8f, 0.7f, 0.4f}));
  ASSERT_EQ(profile.shading.entries.size(), 2u);
  EXPECT_EQ(profile.shading.entries[0].value.gains.at(4), (Vector3{2, 2, 2}));
  EXPECT_EQ(profile.hotPixels.size(), 1u);
}

}  // namespace
}  // namespace ispd::calibration
