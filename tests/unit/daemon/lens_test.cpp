#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <numbers>

#include "daemon/config/loader.h"
#include "daemon/sensors/lens_file.h"
#include "daemon/settings/setup.h"
#include "isp/base/scratch_folder.h"
#include "tests/support/errors.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

const Matrix3 kIntrinsics{{{{400, 0, 319.5f}, {0, 400, 179.5f}, {0, 0, 1}}}};
const LensCalibration kBarrel{.size = {640, 360},
                              .camera = kIntrinsics,
                              .distortion = {-0.25f, 0.05f, 0.001f},
                              .projection = kIntrinsics};
const std::string kBarrelFile =
    "%YAML:1.0\nimage_width: 640\nimage_height: 360\n"
    "camera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n"
    "   data: [ 400., 0., 3.195e+02, 0., 400.,\n       179.5, 0., 0., 1. ]\n"
    "distortion_coefficients: !!opencv-matrix\n   data: [ -0.25, 0.05, 1.0e-03, 0., 0. ]\n";

std::string barrelFileWith(const std::string& from, const std::string& to) {
  return std::string(kBarrelFile).replace(kBarrelFile.find(from), from.size(), to);
}

TEST(LensFile, ReadsEachToolsNames) {
  std::vector<std::string> files{
      kBarrelFile, "\xEF\xBB\xBF" + barrelFileWith("\nimage_width", "\r\n---\r\nimage_Width"),
      // ROS 2's message.
      "height: 360\nwidth: 640\ndistortion_model: plumb_bob\nd: [-0.25, 0.05, 0.001, 0]\n"
      "k: [400, 0, 319.5, 0, 400, 179.5, 0, 0, 1]\nr: [0, 0, 0, 0, 0, 0, 0, 0, 0]\n"
      "p: [400, 0, 319.5, 0, 0, 400, 179.5, 0, 0, 0, 1, 0]\nroi: {width: 0}\n---\n",
      "# oST version 5.0 parameters\r\n\r\n[image]\r\nwidth\r\n640\r\nheight\r\n360\r\n[narrow_stereo]\r\n"
      "camera matrix\r\n400 0 319.5\r\n0 400 179.5\r\n0 0 1\r\n\r\ndistortion\r\n-0.25 0.05 0.001 0 0\r\n"};
#ifdef ISPD_XML
  // OpenCV's interactive calibration.
  files.emplace_back(
      "\xEF\xBB\xBF<?xml version=\"1.0\"?>\n<opencv_storage><calibrationDate>\"1 M\xE4r\"</calibrationDate>"
      "<cameraResolution>\n640 360</cameraResolution><cameraMatrix type_id=\"opencv-matrix\"><rows>3</rows>"
      "<data>400. 0. 319.5 0. 400. 179.5 0. 0. 1.</data></cameraMatrix>"
      "<dist_coeffs><data>-0.25 0.05 1.e-03 0. 0.</data></dist_coeffs></opencv_storage>");
#endif
  for (const std::string& file : files)
    EXPECT_EQ(parseLens(file, "lens"), kBarrel) << file;
}

TEST(LensFile, NamesWhatIsWrong) {
  const auto refuses = [](const std::string& file, std::string_view words) {
    return failsWith([&] { parseLens(file, "lens"); }, {"lens", words});
  };
  EXPECT_TRUE(refuses("version: 1\n", "no 'camera_matrix'"));
  EXPECT_TRUE(refuses(barrelFileWith("0.05, ", "0.05, 0, "), "lens:10: distortion_coefficients: it has 6"));
  EXPECT_TRUE(refuses(barrelFileWith("0.05", ".Nan"), "not a number"));
  EXPECT_TRUE(refuses(barrelFileWith("0., 0., 1.", "319.5, 179.5, 1."), "its rows must be"));
  EXPECT_TRUE(refuses(barrelFileWith("image_height: 360\n", ""), "both a width and a height"));
  EXPECT_TRUE(refuses(kBarrelFile + "distortion_model: omni\n", "'omni' is not one of"));
  EXPECT_TRUE(refuses(barrelFileWith("image_width: 640\nimage_height: 360", "image_size: [360, 640]"),
                      "put the width first"));
  EXPECT_TRUE(refuses("K: [0, 0, 0, 0, 0, 0, 0, 0, 0]\nD: []\n", "has not been calibrated"));
  EXPECT_TRUE(refuses("[image]\ncamera matrix\n1\n[right]\ncamera matrix\n1\n", "twice"));
  EXPECT_TRUE(refuses("<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", "XML"));
  EXPECT_TRUE(refuses("<opencv_storage><K>", "XML"));
  EXPECT_TRUE(refuses(std::string(2 << 20, ' '), "too large"));
}

TEST(LensFile, TellsTheModelOfFourCoefficientsWhereTheyShowIt) {
  using Model = LensCalibration::Model;
  const auto modelOf = [](const std::string& entries) {
    return parseLens("K: [400, 0, 319.5, 0, 400, 179.5, 0, 0, 1]\n" + entries, "lens").model;
  };
  EXPECT_EQ(modelOf("D: [-0.04, 0.012, -0.008, 0.002]"), Model::Fisheye);
  EXPECT_EQ(modelOf("D: [-0.28, 0.07, 0.0002, 0.00002]"), Model::Rational);
  EXPECT_EQ(modelOf("D: [0, 0, 0, 0]"), Model::Unstated);
  EXPECT_EQ(modelOf("dist_coeffs: [0.08, -0.15, 0.001, 0.003]"), Model::Rational);
  EXPECT_EQ(modelOf("dist_coeffs: [-0.05, 0.14, -0.2, 0.09]"), Model::Fisheye);
  EXPECT_EQ(modelOf("dist_coeffs: [-0.04, 0.012, -0.008, 0.002]\nmodel: C920"), Model::Unstated);
  EXPECT_EQ(modelOf("dist_coeffs: [-0.28, 0.07, 0, 0]\nmodel: fisheye"), Model::Fisheye);
}

TEST(LensFile, ReadsItsOwnLineBack) {
  LensCalibration lens = kBarrel;
  lens.distortion.back() = 1e-7f / 3;
  lens.rectification = {{{{0.6f, -0.8f, 0}, {0.8f, 0.6f, 0}, {0, 0, 1}}}};
  lens.projection.rows[0][0] = 1000.0f / 3;
  EXPECT_EQ(readLens(toString(lens), "", "").calibration, lens);
  lens = {.camera = kIntrinsics, .model = LensCalibration::Model::Fisheye, .projection = kIntrinsics};
  EXPECT_EQ(readLens(toString(lens), "", "").calibration, lens);
}

SensorMapping dewarpedMapping(const Stages& stages, const LensCalibration& lens = kBarrel) {
  Chain chain = chainOf(stages);
  for (const NamedStage& link : chain)
    link.stage->findLens([&](const std::string&) { return lens; });
  return Plan(formatOf("NV12", {640, 360}), {}, std::move(chain)).picture().mapping;
}

float distanceBetween(SensorMapping::Place a, SensorMapping::Place b) {
  return std::hypot(a[0] - b[0], a[1] - b[1]);
}

TEST(DewarpMapping, LeadsToTheSensorAndBack) {
  const SensorMapping mapping = dewarpedMapping({"crop x=20 y=0", "flip", "dewarp calibration=a", "rotate"});
  // Half a focal length right of the axis, at (520, 180) in the view.
  EXPECT_LT(distanceBetween(mapping.toSensor({180, 120}), {320 + 200 * (1 - 0.0625f + 0.003125f), 180.1f}),
            0.01f);
  for (const SensorMapping::Place place : {SensorMapping::Place{0, 0}, {360, 620}, {100, 333}})
    EXPECT_LT(distanceBetween(mapping.fromSensor(mapping.toSensor(place)), place), 0.01f);
}

TEST(DewarpMapping, LevellingMakesUprightsUpright) {
  const SensorMapping mapping = dewarpedMapping({"dewarp calibration=a pitch=-20 roll=5"},
                                                {.camera = kIntrinsics, .projection = kIntrinsics});
  const auto shown = [&](float right, float below, float ahead) {
    constexpr float kDown = 20 * std::numbers::pi_v<float> / 180, kClockwise = kDown / 4;
    const float y = below * std::cos(kDown) - ahead * std::sin(kDown);
    const float z = below * std::sin(kDown) + ahead * std::cos(kDown);
    return mapping.fromSensor({320 + 400 * (right * std::cos(kClockwise) + y * std::sin(kClockwise)) / z,
                               180 + 400 * (y * std::cos(kClockwise) - right * std::sin(kClockwise)) / z});
  };
  EXPECT_NEAR(shown(1, 0, 3)[0], shown(1, 2, 3)[0], 0.02);
  EXPECT_NEAR(shown(-1, 2, 3)[1], shown(1, 2, 3)[1], 0.02);
  EXPECT_LT(distanceBetween(mapping.toSensor({320, 180}), {320, 180}), 0.02f);
}

TEST(DewarpMapping, DoesNotGuess) {
  const LensCalibration four =
      parseLens(barrelFileWith("-0.25, 0.05, 1.0e-03, 0.", "-0.05, 0.01, 1.0e-03"), "lens");
  EXPECT_TRUE(failsWith([&] { dewarpedMapping({"dewarp calibration=a"}, four); }, {"dewarp.model=fisheye"}));
  EXPECT_TRUE(dewarpedMapping({"dewarp calibration=a model=fisheye"}, four).isWarped());
  const LensCalibration sizeless{.camera = kIntrinsics, .projection = kIntrinsics};
  EXPECT_TRUE(dewarpedMapping({"dewarp calibration=a"}, sizeless).isWarped());
  LensCalibration larger = sizeless;
  larger.camera.rows[0][2] = 640;
  EXPECT_TRUE(failsWith([&] { dewarpedMapping({"dewarp calibration=a"}, larger); }, {"image_width"}));
  EXPECT_TRUE(failsWith([] { dewarpedMapping({"dewarp pitch=10"}); }, {"give a calibration"}));
  EXPECT_FALSE(dewarpedMapping({"dewarp"}).isWarped());
}

TEST(LensFile, IsFoundBesideTheConfigurationAndReadAgainOnlyByAReload) {
  const ScratchFolder folder;
  std::ofstream(folder / "lens.yml") << kBarrelFile;
  std::ofstream(folder / "cam.yaml")
      << "version: 1\nsource: simulated\nset: {dewarp.calibration: lens.yml}\n";
  const config::Config config = config::load(folder / "cam.yaml");
  const StreamInfo stream{formatOf("NV12", {640, 360})};
  const ispd::Setup first = ispd::Setup::make(config, stream);
  EXPECT_TRUE(first.picture.mapping.isWarped());

  std::ofstream(folder / "other.yml") << kBarrelFile;
  config::Config changed = config;
  changed.set({"dewarp.calibration", "other.yml", config::kLiveOrigin});
  EXPECT_EQ(first.with(changed).topology.lenses.at("other.yml").path, folder / "other.yml");

  std::ofstream(folder / "lens.yml") << barrelFileWith("-0.25", "-0.2");
  EXPECT_TRUE(first.with(config).topology == first.topology);
  EXPECT_FALSE(ispd::Setup::make(config, stream).topology == first.topology);
}

}  // namespace
}  // namespace ispd::test
