#include "daemon/sensors/unit_data.h"

#include <fstream>

#include "daemon/calibration/profile_update.h"
#include "daemon/sensors/live_profile.h"
#include "daemon/sensors/lookup.h"
#include "isp/base/scratch_folder.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

class UnitData : public testing::Test {
protected:
  using Pixels = std::vector<std::array<int, 2>>;

  void SetUp() override {
    config_.source.type = "v4l2";
    config_.sensor = {"sensor", put("model.yaml", "hot_pixels: {size: 64x48, at: [[1, 1]]}\n")};
  }

  std::string put(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / name) << "version: 1\n" << text;
    return folder_ / name;
  }
  SensorProfile applied() const { return configuredProfile(config_, stream_); }

  ScratchFolder folder_;
  config::Config config_;
  StreamInfo stream_{.format = {PixelFormat::named("SRGGB10"), {64, 48}}, .sensorName = "first"};
};

TEST_F(UnitData, TakeThePlaceOfThoseInTheProfile) {
  EXPECT_EQ(applied().hotPixels, (Pixels{{1, 1}}));
  put("model.unit.yaml", "hot_pixels: {size: 64x48, at: [[2, 3]]}");
  EXPECT_EQ(applied().hotPixels, (Pixels{{2, 3}}));
  put("model.unit.yaml", "");
  EXPECT_EQ(applied().hotPixels, Pixels{});
  put("model.unit.yaml", "black: 4096");
  EXPECT_TRUE(failsWith([&] { applied(); }, {"model.unit.yaml:2", "move it to"}));
}

TEST_F(UnitData, OfAnotherMachineAreNotUsedForACamera) {
  if (thisMachine().empty())
    GTEST_SKIP() << "this machine has neither a serial number nor a machine-id";
  const std::string pixels = "\nhot_pixels: {size: 64x48, at: [[2, 3]]}";
  put("model.unit.yaml", "machine: " + thisMachine() + pixels);
  EXPECT_EQ(applied().hotPixels, (Pixels{{2, 3}}));
  put("model.unit.yaml", "machine: another" + pixels);
  EXPECT_EQ(applied().hotPixels, Pixels{});
  config_.source.type = "file";
  EXPECT_EQ(applied().hotPixels, (Pixels{{2, 3}}));
}

TEST_F(UnitData, TheServicesOwnLieOverTheConfigurationsUntilTheSensorChanges) {
  put("model.yaml",
      "black: 4096\nnoise: {shot: 0.5, read: 0.5}\ngreys: [{kelvin: 5000, red: 0.5, blue: 0.5}]");
  config_.liveProfile = put("live.yaml", "model: first\nblack: 0\nnoise: {shot: 0, read: 0.25}");
  put("live.unit.yaml", "hot_pixels: {size: 64x48, at: [[2, 3]]}");
  const SensorProfile profile = applied();
  EXPECT_EQ(profile.blackLevel, (std::array<float, 4>{}));
  EXPECT_EQ(profile.noise.value_or(SensorNoise{}).variance(1), 0.75f);
  EXPECT_EQ(profile.ctCurve.entries.size(), 1u);
  EXPECT_EQ(profile.hotPixels, (Pixels{{2, 3}}));

  stream_.sensorName = "second";
  EXPECT_NE(applied().blackLevel, profile.blackLevel);
  EXPECT_EQ(applied().hotPixels, Pixels{});
}

TEST_F(UnitData, ANewerFileThatTheServicesOwnHideIsNamed) {
  const auto matrix = [](std::string_view red) {
    return fmt::format("matrices: [{{kelvin: 5000, matrix: [{}, 0, 0, 1, 0, 0, 0, 1]}}]", red);
  };
  const std::string live = put("live.yaml", matrix("1.5, -0.5"));
  for (const std::string& path : {live, put("live.unit.yaml", "")})
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::hours(1));
  const auto newer = [&] {
    return newerFileUnder(LiveProfile::read(live, stream_), live, chosenProfile(*config_.sensor),
                          config_.sensor->value)
        .value_or("");
  };
  const std::string model = put("model.yaml", matrix("1.25, -0.25"));
  EXPECT_EQ(newer(), model);
  put("model.yaml", matrix("1.5, -0.5"));
  EXPECT_EQ(newer(), "");
  const std::string unit = put("model.unit.yaml", "hot_pixels: {size: 64x48, at: [[2, 3]]}");
  EXPECT_EQ(newer(), unit);
}

TEST(ProfileUpdate, AFirstChartKeepsTheInstalledLightsIfItAgreesWithThem) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "simple");
  std::ofstream(folder / "simple/tuned.yaml")
      << "algorithms: [Awb: {colourGains: [{ct: 3000, gains: [1.2, 2.5]}, {ct: 6500, gains: [2, 1.4]}]}]";
  setenv("LIBCAMERA_IPA_CONFIG_PATH", folder.path().c_str(), 1);
  const auto lightsAfter = [](WhitePoint grey) {
    ProfileFile file{.model = "tuned"};
    calibration::Calibration result;
    result.found.ctCurve.entries = {{4200, grey}};
    addToProfile(file, result, {{PixelFormat::named("SRGGB10"), {64, 48}}});
    EXPECT_EQ(result.warnings.empty(), file.ctCurve.entries.size() > 1);
    return file.ctCurve.entries.size();
  };
  EXPECT_EQ(lightsAfter({0.64f, 0.54f}), 3u);
  // Daylight, given as 4200 K.
  EXPECT_EQ(lightsAfter({0.5f, 0.71f}), 1u);
  // As with no IR-cut filter.
  EXPECT_EQ(lightsAfter({0.95f, 0.8f}), 1u);
  unsetenv("LIBCAMERA_IPA_CONFIG_PATH");
}

}  // namespace
}  // namespace ispd::test
