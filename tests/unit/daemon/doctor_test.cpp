#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>

#include "daemon/doctor/bug_report.h"
#include "daemon/doctor/checks.h"
#include "daemon/doctor/known_picture.h"

namespace ispd::doctor {
namespace {

testing::AssertionResult failsSaying(const Finding& finding, std::string_view words) {
  if (finding.verdict == Finding::Verdict::Fails && finding.text.find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << finding.text;
}

Finding isolated(const std::function<Finding()>& run,
                 std::chrono::milliseconds patience = std::chrono::minutes(1)) {
  return isolate({run, patience, "the cure"});
}

TEST(DoctorsIsolation, KeepsWhatACheckFindsAndSays) {
  const Finding finding = isolated([] {
    std::fputs("out", stdout);
    std::fputs("err", stderr);
    return Finding{Finding::Verdict::Skipped, "why"};
  });
  EXPECT_EQ(finding.verdict, Finding::Verdict::Skipped);
  EXPECT_EQ(finding.text + finding.printed + finding.logged, "whyouterr");
}

TEST(DoctorsIsolation, TurnsEveryKindOfEndIntoAFinding) {
  EXPECT_TRUE(failsSaying(isolated([]() -> Finding { throw Error("refused"); }), "refused"));
  EXPECT_TRUE(failsSaying(isolated([]() -> Finding { _exit(0); }), "status 0; the cure"));
  EXPECT_TRUE(failsSaying(isolated([] { return raise(SIGKILL), Finding{}; }), "crashed (Killed); the cure"));
  EXPECT_TRUE(failsSaying(isolated([] { return pause(), Finding{}; }, std::chrono::milliseconds(20)),
                          "no answer in 0.02 s; the cure"));
}

TEST(DoctorsIsolation, RunsNoLibrarysExitHandler) {
  const Finding finding = isolated([] {
    std::atexit(std::abort);
    return Finding{};
  });
  EXPECT_EQ(finding.verdict, Finding::Verdict::Works) << finding.text;
}

TEST(DoctorsPicture, IsWrongWhenBlank) {
  const std::vector<uint8_t> grey(known::outputFormat().byteSize(), 128);
  EXPECT_EQ(known::faultWhenFixed(grey), "Y of patch 0 is 128, not 85");
  EXPECT_TRUE(known::faultWhenAutomatic(grey));
}

/// Its frames are a ramp that follows whichever controls it heeds.
struct PatientCamera final : Source {
  Params params() override { return {}; }
  bool isCamera() const override { return true; }
  StreamInfo open() override {
    return {.format = {.pixel = PixelFormat::named("SRGGB8"), .size = {8, 8}},
            .exposure = ExposureLimits{0.01f, 30, 1, 8}};
  }
  void requestExposure(const ExposureRequest& request) override {
    state = {heedsExposure ? request.exposureMs : state.exposureMs, heedsGain ? request.analogueGain : 1};
  }
  std::optional<FrameMetadata> read(std::span<uint8_t> frame) override {
    for (size_t i = 0; i < frame.size(); ++i)
      frame[i] = std::lround(std::min(16 + light * state.total() * static_cast<float>(i), 255.0f));
    return FrameMetadata{.exposureMs = state.exposureMs, .analogueGain = state.analogueGain};
  }

  Finding check() { return checkOpenSource(*this, open()); }

  ExposureRequest state{5, 1};
  float light = 0.02f;
  bool heedsExposure = true;
  bool heedsGain = true;
};

TEST(DoctorsCameraCheck, PassesAGoodCameraInAnyLightAndPutsItsControlsBack) {
  for (const float light : {0.002f, 0.02f, 2.0f}) {
    PatientCamera camera;
    camera.light = light;
    const Finding finding = camera.check();
    EXPECT_EQ(finding.verdict, Finding::Verdict::Works) << light << ": " << finding.text;
    EXPECT_EQ(camera.state, (ExposureRequest{5, 1}));
  }
}

TEST(DoctorsCameraCheck, NamesWhatDoesNotAct) {
  PatientCamera camera;
  camera.heedsGain = false;
  EXPECT_TRUE(failsSaying(camera.check(), "more gain is no brighter"));
  camera.heedsExposure = false;
  EXPECT_TRUE(failsSaying(camera.check(), "a longer exposure is no brighter"));
  camera.light = 0;
  EXPECT_TRUE(failsSaying(camera.check(), "all pixels are equal"));
}

TEST(DoctorsReport, HoldsNoSerialNumber) {
  EXPECT_EQ(
      withoutSerialNumbers("Cam A1B2C3D4: 0001\nFuse ID = 77 (read-only)\n'/dev/v4l/by-id/usb-X_9' is gone",
                           {"A1B2C3D4", "0001", ""}),
      "Cam ...: 0001\nFuse ID...\n'/dev/v4l/by-id/...' is gone");
}

}  // namespace
}  // namespace ispd::doctor
