#include <cmath>
#include <fstream>

#include "daemon/config/loader.h"
#include "daemon/sensors/lookup.h"
#include "daemon/sensors/profile_file.h"
#include "daemon/sensors/tuning_files.h"
#include "daemon/settings/job.h"
#include "isp/base/scratch_folder.h"
#include "isp/base/text.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

using Four = std::array<float, 4>;

ProfileFile parse(const std::string& text) {
  return parseProfile(config::parseDocument("version: 1\n" + text, "p.yaml"));
}

Tuning imported(const std::string& text) {
  return importTuning(config::parseDocument(text, "t.json")).value_or(Tuning{});
}

FrameFormat frames(std::string_view pixel, Size size = {64, 48}) {
  return {.pixel = PixelFormat::named(pixel), .size = size, .monoIsRaw = true};
}

/// A table that rises by `step` from each column to the next.
std::string ramp(Size cells, float first, float step) {
  std::string text = "[";
  for (int i = 0; i < cells.area(); ++i)
    text += fmt::format("{},", first + step * (i % cells.width));
  return text + "]";
}

class Profiles : public testing::Test {
protected:
  void SetUp() override { setenv("LIBCAMERA_IPA_CONFIG_PATH", folder_.path().c_str(), 1); }
  void TearDown() override { unsetenv("LIBCAMERA_IPA_CONFIG_PATH"); }

  std::string put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  static config::Setting choose(const std::string& value) { return {"sensor", value, "--sensor"}; }

  static SensorProfile applied(const std::string& value, const std::string& camera = "",
                               const FrameFormat& format = frames("SRGGB10")) {
    return sensorProfileFor(choose(value), {.format = format, .sensorName = camera});
  }

  static float blackCount(const SensorProfile& profile) {
    return profile.blackLevel.value_or(Four{})[0] * 1023;
  }

  ScratchFolder folder_;
};

TEST_F(Profiles, EveryPartSurvivesWritingAndReading) {
  writeProfile(folder_ / "p.yaml", parse(R"(
model: imx219
black: [1, 2, 3, 4.5]
white: 60000
gain: {law: decibels, scale: 0.3}
delays: {gain: 3}
noise: {shot: 2e-4, read: 3e-7}
greys: [{kelvin: 6000, red: 0.5, blue: 0.7}, {kelvin: 3000, red: 0.9, blue: 0.4}]
matrices: [{kelvin: 4000, matrix: [1, 2, 3, 4, 5, -6, 7, 8, 9]}]
shading:
  size: 64x48
  nodes: 3x2
  tables: [{kelvin: 5000, red: [1, 2, 3, 4, 5, 6], green: [1, 1, 1, 2, 2, 2], blue: [6, 5, 4, 3, 2, 1]}]
hot_pixels: {size: 32x24, at: [[31, 0], [2, 23]]})"));
  const ProfileFile file = readProfile(folder_ / "p.yaml");
  EXPECT_EQ(file.model, "imx219");
  EXPECT_EQ(file.black, (Four{1, 2, 3, 4.5}));
  EXPECT_EQ(file.white, 60000);
  EXPECT_NEAR(file.controls.gainLaw.gain(20), 1.995, 1e-3);
  EXPECT_EQ(file.controls.gainDelay, 3);
  EXPECT_FALSE(file.controls.exposureDelay);
  EXPECT_FLOAT_EQ(file.noise.value_or(SensorNoise{}).variance(0.5), 1.003e-4);
  EXPECT_EQ(file.ctCurve.entries.at(0).kelvin, 3000);
  EXPECT_EQ(file.ctCurve.entries.at(1).value.blue, 0.7f);
  EXPECT_EQ(file.colorMatrices.entries.at(0).value.rows[1], (Vector3{4, 5, -6}));
  EXPECT_EQ(file.shading.entries.at(0).value.at(0, 1), (Vector3{4, 2, 3}));
  EXPECT_EQ(file.shadingSize, (Size{64, 48}));
  EXPECT_EQ(file.hotPixels, (std::vector<std::array<int, 2>>{{31, 0}, {2, 23}}));
  EXPECT_EQ(file.hotPixelsSize, (Size{32, 24}));

  EXPECT_TRUE(failsWith([&] { writeProfile(folder_ / "p.yaml", {.white = -1}); }, {"not be valid", "white"}));
  EXPECT_EQ(readProfile(folder_ / "p.yaml").white, 60000);
}

TEST_F(Profiles, AreReadAsPeopleTypeThem) {
  const ProfileFile file = parse(R"(
black: "64"
noise: {}
gain: {law: Linear, scale: '16'}
delays: {exposure: , gain: 2}
shading:
  size:
  nodes: 2X2
  tables: [{kelvin: 5000, red: &flat [1, 2, 3, 4], green: *flat, blue: *flat}]
hot_pixels: {size: [32, 24], at: [[1, 2]]})");
  EXPECT_EQ(file.black, (Four{64, 64, 64, 64}));
  EXPECT_FALSE(file.noise);
  EXPECT_EQ(file.controls.gainLaw.gain(32), 2);
  EXPECT_FALSE(file.controls.exposureDelay);
  EXPECT_EQ(file.controls.gainDelay, 2);
  EXPECT_TRUE(file.shadingSize.empty());
  EXPECT_EQ(file.shading.entries.at(0).value.at(1, 1), (Vector3{4, 4, 4}));
  EXPECT_EQ(file.hotPixelsSize, (Size{32, 24}));
}

TEST_F(Profiles, MistakesAreNamedWithTheirLines) {
  const auto refused = [](const std::string& text, std::string_view words) {
    return failsWith([&] { parse(text); }, {"p.yaml:2", words});
  };
  EXPECT_TRUE(refused("blak: 1", "did you mean 'black'"));
  EXPECT_TRUE(refused("delays: {exposur: 1}", "did you mean 'exposure'"));
  EXPECT_TRUE(refused("delays: {gain: 1.5}", "whole number"));
  EXPECT_TRUE(refused("black: [1, 2]", "1 or 4"));
  EXPECT_TRUE(refused("black: 64,5", "comma"));
  EXPECT_TRUE(refused("matrices: [{kelvin: 3000, matrix: [1,85, 0, 0, 0, 1, 0, 0, 0, 1]}]", "comma"));
  EXPECT_TRUE(refused("greys: [" + join(std::vector<std::string>(257, "{}")) + "]", "the limit is 256"));
  EXPECT_TRUE(refused("black: .nan", "not a number"));
  EXPECT_TRUE(refused("white: 1023\nblack: 4096", "above black"));
  EXPECT_TRUE(refused("gain: {law: decibel, scale: 1}", "did you mean 'decibels'"));
  EXPECT_TRUE(refused("gain: {law: table, points: [[0, 1]]}", "2 to 1024"));
  EXPECT_TRUE(refused("gain: {law: table, points: [[0, 2], [1, 1]]}", "a higher gain"));
  EXPECT_TRUE(refused("gain: {law: decibels, scale: 1, offset: 2}", "no use for 'offset'"));
  EXPECT_TRUE(refused("greys: [{red: 1, blue: 1}]", "'kelvin' is missing"));
  EXPECT_TRUE(refused("greys: [{kelvin: 3000, red: 0, blue: 1}]", "valid range"));
  EXPECT_TRUE(refused("matrices: [{kelvin: 3000, matrix: [1, 2]}]", "9 numbers"));
  EXPECT_TRUE(refused("shading: {nodes: 1x5, tables: []}", "2 to 65"));
  EXPECT_TRUE(refused("hot_pixels: {size: 8x8, at: [[8, 0]]}", "0 to 7"));
  EXPECT_TRUE(failsWith([&] { readProfile(put("a", "version: 2\nnew: 1")); }, {"version 2"}));
  EXPECT_TRUE(failsWith([&] { readProfile(put("a", "")); }, {"'version' is missing"}));
  EXPECT_TRUE(failsWith([] { applied("imx2199"); }, {"--sensor", "did you mean 'imx219'"}));
  EXPECT_TRUE(failsWith([] { applied("imx219.yaml"); }, {"cannot read imx219.yaml"}));
}

TEST_F(Profiles, EveryPublishedGainLawSurvivesAFile) {
  for (const std::string& model : SensorFacts::models()) {
    const ControlFacts facts = SensorFacts::of(model).controls;
    writeProfile(folder_ / model, {.controls = facts});
    const ControlFacts read = readProfile(folder_ / model).controls;
    EXPECT_EQ(read.highestGainCode, facts.highestGainCode) << model;
    for (const double code : {0, 20, 30})
      EXPECT_NEAR(read.gainLaw.gain(code), facts.gainLaw.gain(code), 1e-4) << model;
  }
}

TEST_F(Profiles, LevelsFollowTheDepthAndTheOrder) {
  const ProfileFile file = parse("black: [256, 512, 768, 1024]\nwhite: 65535");
  EXPECT_EQ(file.over({}, frames("SRGGB8")).blackLevel, (Four{1 / 255.f, 2 / 255.f, 3 / 255.f, 4 / 255.f}));
  EXPECT_EQ(file.over({}, frames("SGBRG10P")).blackLevel,
            (Four{12 / 1023.f, 16 / 1023.f, 4 / 1023.f, 8 / 1023.f}));
  EXPECT_EQ(file.over({}, frames("SRGGB8")).whiteLevel, 1);
}

TEST_F(Profiles, ColumnOffsetsAreKeptAndHoldForOneWidth) {
  writeProfile(folder_ / "p.yaml", parse("column_offsets: {gain: 8, levels: [256, -512, 0, 128]}"));
  const ProfileFile file = readProfile(folder_ / "p.yaml");
  const ColumnOffsets offsets = file.over({}, frames("SRGGB8", {4, 2})).columnOffsets;
  EXPECT_EQ(offsets.gain, 8);
  EXPECT_EQ(offsets.levels, (std::vector{1 / 255.f, -2 / 255.f, 0.f, 0.5f / 255}));
  EXPECT_TRUE(file.over({}, frames("SRGGB8", {6, 2})).columnOffsets.levels.empty());

  const Framing turned{.stored = {4, 2}, .crop = {2, 2}, .mirrorX = true, .transpose = true};
  const ColumnOffsets framed = file.over({}, frames("SRGGB8", {2, 2}), turned).columnOffsets;
  EXPECT_EQ(framed.levels, (std::vector{-2 / 255.f, 1 / 255.f}));
  EXPECT_TRUE(framed.transposed);
}

TEST_F(Profiles, KneesApplyToTheirOwnDepth) {
  writeProfile(folder_ / "p.yaml",
               parse("decompand: {bits: 12, knees: [[200, 0], [1200, 1000], [4095, 1000000]]}"));
  const ProfileFile file = readProfile(folder_ / "p.yaml");
  const Decompanding curve = file.over({}, frames("SRGGB12P")).decompanding;
  EXPECT_NEAR(curve.linear(700 / 4095.f), 500, 0.01);
  EXPECT_NEAR(curve.linear(190 / 4095.f), -10, 0.01);
  EXPECT_NEAR(curve.linear(1), 1e6, 1);
  EXPECT_FALSE(file.over({}, frames("SRGGB16")).decompanding);

  for (const std::string knees :
       {"[[1, 1]]", "[[2, 1], [2, 5]]", "[[1, 5], [2, 9], [3, 8]]", "[[1, 5], [2, 5]]"})
    EXPECT_TRUE(failsWith([&] { parse("decompand: {knees: " + knees + "}"); }, {"p.yaml:2", "rising"}));
  EXPECT_TRUE(failsWith([] { parse("decompand: {knees: [0, 0, 1]}"); }, {"pairs"}));
  EXPECT_TRUE(failsWith([] { parse("decompand: {bits: 12, knees: [0, 0, 65535, 4095]}"); }, {"12 bits"}));
}

TEST_F(Profiles, RaspberryPiDecompandingIsImportedInBothForms) {
  const auto at = [](const std::string& entries, const char* pixel, float code) {
    return imported(R"({"rpi.decompand": {)" + entries + "}}")
        .profile.over({}, frames(pixel))
        .decompanding.linear(code);
  };
  const std::string curve = R"("bitdepth": 12, "decompand_curve": [0, 0, 32768, 4000, 65535, 65535])";
  EXPECT_NEAR(at(curve, "SRGGB12", 1024 / 4095.f), 2000, 0.01);
  EXPECT_EQ(at(curve, "SRGGB10", 0.25f), 0.25f);
  EXPECT_NEAR(at(R"("lut": )" + ramp({65, 1}, 0, 100), "SRGGB12", 96 / 4095.f), 150, 0.01);
}

TEST_F(Profiles, AnotherModeKeepsTheShadingsCentreAndLosesTheHotPixels) {
  const ProfileFile file = parse(R"(
shading: {size: 400x200, nodes: 2x2, tables: [{kelvin: 5000, red: &t [1, 5, 1, 5], green: *t, blue: *t}]}
hot_pixels: {size: 400x200, at: [[1, 1]]})");
  const auto leftGain = [&](Size size) {
    return file.over({}, frames("SRGGB8", size)).shading.entries.at(0).value.at(0, 0)[1];
  };
  EXPECT_FLOAT_EQ(leftGain({200, 100}), 1);
  EXPECT_FLOAT_EQ(leftGain({300, 200}), 1.5);
  EXPECT_FLOAT_EQ(leftGain({100, 80}), 2);
  EXPECT_FLOAT_EQ(leftGain({800, 400}), 1);
  EXPECT_EQ(file.over({}, frames("SRGGB8", {400, 200})).hotPixels.size(), 1);
  EXPECT_TRUE(file.over({}, frames("SRGGB8", {200, 100})).hotPixels.empty());
}

TEST_F(Profiles, ALuxReferenceIsImportedAndWrittenBack) {
  const Tuning tuning = imported(R"({"rpi.lux": {"reference_shutter_speed": 20000, "reference_gain": 1.5,
      "reference_aperture": 1.0, "reference_lux": 900, "reference_Y": 16384}})");
  writeProfile(folder_ / "p.yaml", tuning.profile);
  const auto [lux, exposureMs, gain, level] =
      applied(folder_ / "p.yaml").luxReference.value_or(LuxReference{});
  EXPECT_EQ((Four{lux, exposureMs, gain, level}), (Four{900, 20, 1.5, 0.25}));
  EXPECT_TRUE(
      failsWith([] { parse("lux_reference: {lux: 9, exposure_ms: 1, gain: 1, level: 0}"); }, {"level"}));
}

TEST_F(Profiles, RaspberryPiFilesOfBothTargetsAreImported) {
  for (const Size cells : {Size{16, 12}, Size{32, 32}}) {
    const auto [file, unused] = imported(
        R"({"version": 2.0, "algorithms": [{"rpi.black_level": {"black_level": 3840, "black_level_b": 4000}},
        {"rpi.noise": {"reference_constant": 0, "reference_slope": 4}}, {"rpi.sharpen": {}},
        {"rpi.awb": {"ct_curve": [3000, 0.8, 0.4, 6000, 0.5, 0.7,], "sensitivity_r": 2}},
        {"rpi.ccm": {"ccms": [{"ct": 4000, "ccm": [2, -1, 0, 0, 1, 0, 0, 0, 1]}]}},
        {"rpi.alsc": {"luminance_strength": 0.5, "luminance_lut": )" +
        ramp(cells, 3, 0) + R"(, "calibrations_Cr": [{"ct": 3000, "table": )" + ramp(cells, 2, 0.2) +
        R"(}], "calibrations_Cb": [{"ct": 5000, "table": )" + ramp(cells, 7, 0) + "}]}}]}");
    EXPECT_EQ(unused, std::vector<std::string>{"rpi.sharpen"});
    EXPECT_EQ(file.black, (Four{3840, 3840, 3840, 4000}));
    // At a level of 16384, the deviation is 4 * 128.
    EXPECT_NEAR(std::sqrt(file.noise.value_or(SensorNoise{}).variance(0.25)) * 65536, 512, 4);
    EXPECT_FLOAT_EQ(file.ctCurve.entries.at(1).value.red, 0.25);
    EXPECT_EQ(file.colorMatrices.entries.at(0).value.rows[0], (Vector3{2, -1, 0}));
    ASSERT_EQ(file.shading.entries.size(), 2);
    const Vector3 thirdCell = file.shading.entries[1].value.at(2.5f / cells.width, 0);
    EXPECT_NEAR(thirdCell[0], 2.4, 1e-5);
    EXPECT_NEAR(thirdCell[1], 2, 1e-5);
    EXPECT_NEAR(thirdCell[2], 2, 1e-5);
    EXPECT_NEAR(file.shading.entries[0].value.at(0, 1)[0], 1.9, 1e-5);
  }
  const Tuning old = imported(R"({"rpi.black_level": {"black_level": 1024}, "rpi.alsc": {"n_iter": 0}})");
  EXPECT_EQ(old.profile.black.value_or(Four{})[0], 1024);
  EXPECT_EQ(old.unused, std::vector<std::string>{"rpi.alsc"});
  EXPECT_TRUE(failsWith([] { imported(R"({"rpi.alsc": {"luminance_lut": [1]}})"); }, {"t.json:1", "192"}));
}

TEST_F(Profiles, LibcameraFilesAreImported) {
  const auto [file, unused] = imported(R"(%YAML 1.1
---
version: 1
algorithms:
  - BlackLevel: {blackLevel: 4096}
  - Awb: {colourGains: [{ct: 3000, gains: [1.25, 2]}]}
  - Ccm:
  - Agc:
...)");
  EXPECT_EQ(file.black, (Four{4096, 4096, 4096, 4096}));
  EXPECT_FLOAT_EQ(file.ctCurve.entries.at(0).value.red, 0.8);
  EXPECT_EQ(join(unused), "Ccm, Agc");
}

TEST_F(Profiles, LayersLieInOrder) {
  put("simple/imx708.yaml", "algorithms: [Agc: ]");
  EXPECT_FLOAT_EQ(blackCount(applied("IMX708")), 64);
  EXPECT_FLOAT_EQ(blackCount(applied("auto", "imx708_other")), 64);
  EXPECT_FALSE(applied("auto", "unlisted").blackLevel);

  const auto tuning = [](int black) {
    return fmt::format(
        R"({{"rpi.black_level": {{"black_level": {}}}, "rpi.noise": {{"reference_slope": 3}}}})", black * 64);
  };
  put("rpi/vc4/imx708_wide.json", tuning(50));
  put("rpi/vc4/imx708_mono.json", tuning(40));
  const std::string camera = sensorVariant("m00_b_imx708_wide 1-001a");
  EXPECT_FLOAT_EQ(blackCount(applied("auto", camera)), 50);
  EXPECT_FLOAT_EQ(blackCount(applied("imx708", "", frames("Y10"))), 40);

  const SensorProfile own = applied(put("own.yaml", "version: 1\nblack: 640"), camera);
  EXPECT_FLOAT_EQ(blackCount(own), 10);
  EXPECT_TRUE(own.noise);
  EXPECT_FALSE(applied(folder_ / "simple/imx708.yaml", camera).noise);
  const SensorProfile bare = applied(put("own.yaml", "version: 1\nmodel: none"), camera);
  EXPECT_FLOAT_EQ(blackCount(bare), 64);
  EXPECT_FALSE(bare.noise);

  put("rpi/vc4/imx708_wide.json", "{broken");
  EXPECT_FLOAT_EQ(blackCount(applied("auto", camera)), 64);
}

TEST_F(Profiles, ControlsComeFromTheFileAndThenItsModel) {
  const ControlFacts facts =
      controlFactsFor(choose(put("own.yaml", "version: 1\nmodel: ov5647\ndelays: {exposure: 4}")));
  EXPECT_EQ(facts.gainLaw.gain(32), 2);
  EXPECT_EQ(facts.exposureDelay, 4);
  EXPECT_EQ(facts.gainDelay, 2);
}

TEST_F(Profiles, AConfigurationFindsTheFileBesideIt) {
  put("own.yaml", "version: 1\nwhite: 32768");
  config::Config config = config::load(put("cam.yaml", "version: 1\nsensor: own.yaml"));
  config.set({"black_level.level", "600", "--set"});
  EXPECT_TRUE(failsWith([&] { planChain(config, {frames("SRGGB10")}); }, {"under white (512)"}));
}

TEST_F(Profiles, PublishedTuningFilesLoad) {
  const char* data = std::getenv("ISPD_TEST_DATA");
  if (!data)
    GTEST_SKIP() << "ISPD_TEST_DATA is not set";
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(data) / "tuning")) {
    SCOPED_TRACE(entry.path());
    const SensorProfile profile = applied(entry.path());
    ++count;
    if (entry.path().extension() != ".json")
      continue;
    EXPECT_TRUE(profile.blackLevel && profile.noise && profile.colorMatrix() && !profile.ctCurve.empty());
    EXPECT_NEAR(profile.shading.entries.at(0).value.at(0.5, 0.5)[1], 1, 0.05);
  }
  EXPECT_GT(count, 0);
}

TEST(TuningFiles, TakeTheTemperaturesOfACameraWithoutAnInfraredFilter) {
  const Tuning tuning =
      imported(R"({"rpi.ccm": {"ccms": [{"ct": 55792, "ccm": [1, 0, 0, 0, 1, 0, 0, 0, 1]}]}})");
  EXPECT_EQ(tuning.profile.colorMatrices.entries.at(0).kelvin, 55792);
}

}  // namespace
}  // namespace ispd::test
