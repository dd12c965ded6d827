#include <filesystem>

#include "daemon/service/placeholder.h"
#include "daemon/service/stand_in.h"
#include "tests/unit/service/serving.h"

namespace ispd::test {
namespace {

TEST_F(Serving, FeedsAPlaceholderUntilALateCameraComes) {
  camera.present = false;
  start();
  ASSERT_TRUE(shows(first, kPlaceholder));
  EXPECT_TRUE(keepsWriting(first));
  EXPECT_EQ(first.width, 64);
  camera.present = true;
  ASSERT_TRUE(shows(first, 200));
  EXPECT_TRUE(eventually([&] { return first.width == 32; }));
}

TEST_F(Serving, TakesACameraThatComesBackDifferent) {
  addFile(folder / "out.grey");
  start();
  ASSERT_TRUE(shows(first, 200));
  camera.present = false;
  ASSERT_TRUE(shows(first, kPlaceholder));
  camera.width = 48;
  camera.scene = 90;
  camera.present = true;
  ASSERT_TRUE(shows(first, 90));
  EXPECT_EQ(first.width, 48);
  stop();
  EXPECT_EQ(std::filesystem::file_size(folder / "out.grey") % (size_t{32} * 16), 0u);
  EXPECT_FALSE(first.open);
}

TEST_F(Serving, RestartsAStalledCameraAndKeepsItsReadersFed) {
  start();
  ASSERT_TRUE(shows(first, 200));
  camera.stalled = true;
  EXPECT_TRUE(keepsWriting(first));
  ASSERT_TRUE(eventually([&] { return camera.starts == 2; }));
  camera.scene = 90;
  EXPECT_TRUE(shows(first, 90));
}

TEST_F(Serving, OpensALostDeviceAgain) {
  start();
  ASSERT_TRUE(shows(first, 200));
  device.lost = true;
  ASSERT_TRUE(shows(first, kPlaceholder));
  EXPECT_FALSE(camera.sensorOn);
  EXPECT_TRUE(keepsWriting(first));
  device.lost = false;
  EXPECT_TRUE(shows(first, 200));
  EXPECT_EQ(device.open, 1);
}

TEST_F(Serving, StartsAfreshAfterASuspend) {
  start();
  ASSERT_TRUE(shows(first, 200));
  suspended = 1h;
  ASSERT_TRUE(eventually([&] { return camera.starts == 2; }));
  camera.scene = 90;
  EXPECT_TRUE(shows(first, 90));
}

TEST_F(Serving, RunsOnlyForAReaderAndLeavesNothingForTheNext) {
  useLoopbacks();
  start();
  ASSERT_TRUE(eventually([&] { return first.width == 32; }));
  EXPECT_TRUE(keepsWriting(first));
  EXPECT_EQ(camera.starts, 0);

  first.watched = true;
  ASSERT_TRUE(shows(first, 200));
  EXPECT_EQ(second.kept[0], kPlaceholder);
  first.watched = false;
  ASSERT_TRUE(eventually([&] { return !camera.sensorOn && device.open == 0; }));
  EXPECT_EQ(first.kept[0], kPlaceholder);
  EXPECT_EQ(first.kept[1], kPlaceholder);

  camera.scene = 90;
  second.watched = true;
  EXPECT_TRUE(shows(second, 90));
  stop();
  EXPECT_TRUE(eventually([&] { return !second.open; }));
  EXPECT_EQ(second.kept[0], kPlaceholder);
  EXPECT_EQ(second.kept[1], kPlaceholder);
}

TEST_F(Serving, RunsWithNoReaderWhenNotOnDemand) {
  useLoopbacks();
  start("stages: []\nset: {source.on_demand: false}");
  EXPECT_TRUE(eventually([&] { return camera.sensorOn.load(); }));
}

TEST_F(Serving, AFailedOrHungSinkStopsNoOther) {
  first.broken = true;
  start();
  ASSERT_TRUE(shows(second, 200));
  first.broken = false;
  ASSERT_TRUE(shows(first, 200));
  first.hung = true;
  EXPECT_TRUE(keepsWriting(second));
  camera.scene = 90;
  EXPECT_TRUE(shows(second, 90));
  first.hung = false;
  EXPECT_TRUE(shows(first, 90));
  EXPECT_EQ(camera.starts, 1);
}

TEST_F(Serving, AFullDiskStopsNoOtherSinkAndFailsTheRun) {
  std::filesystem::create_symlink("/dev/full", folder / "out.grey");
  addFile(folder / "out.grey");
  start();
  ASSERT_TRUE(shows(first, 200));
  EXPECT_TRUE(eventually([&] { return first.writes > 50; }));
  EXPECT_THROW(stop(), Error);
}

TEST_F(Serving, FollowsASinkThatChangesItsSize) {
  start();
  ASSERT_TRUE(shows(first, 200));
  first.ownWidth = 24;
  ASSERT_TRUE(eventually([&] { return first.width == 24; }));
  EXPECT_TRUE(shows(first, 200));
  EXPECT_EQ(camera.starts, 1);
}

TEST(Retry, BacksOffAndLogsEachCauseOnce) {
  Retry retry("camera");
  const Clock::time_point start = Clock::now();
  testing::internal::CaptureStderr();
  retry.failed("gone", start);
  EXPECT_EQ(retry.due(), start + 100ms);
  for (int i = 0; i < 100; ++i) {
    retry.worked(start + i * 1s);
    retry.failed(i % 2 ? "gone" : "busy", start);
  }
  EXPECT_EQ(retry.due(), start + 2s);
  retry.worked(start);
  retry.worked(start + 3s);
  retry.failed("gone", start);
  EXPECT_EQ(retry.due(), start + 100ms);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "ispd: warning: camera: gone; trying again\nispd: warning: camera: busy; trying again\n"
            "ispd: camera: working again\nispd: warning: camera: gone; trying again\n");
}

TEST(Placeholder, IsGreyWithACaptionInEveryLayout) {
  const auto draw = [](const char* format, int stride = 0) {
    return drawPlaceholder(
        {PixelFormat::named(format), {320, 180}, stride, 0, false, {.range = YuvRange::Limited}},
        "NO CAMERA");
  };
  using Bytes = std::vector<uint8_t>;
  const auto start = [](const Bytes& frame) { return Bytes(frame.begin(), frame.begin() + 4); };
  EXPECT_EQ(start(draw("YUYV")), (Bytes{43, 128, 43, 128}));
  EXPECT_EQ(start(draw("XRGB8888", 2048)), (Bytes{32, 32, 32, 255}));
  for (const Bytes& frame : {draw("NV12"), draw("YU12")}) {
    const auto chroma = frame.begin() + ptrdiff_t{320} * 180;
    EXPECT_GT(*std::max_element(frame.begin(), chroma), 120);
    EXPECT_EQ(std::count(chroma, frame.end(), 128), 320 * 90);
  }
}

TEST(StandIn, SuitsTheChain) {
  using Stages = std::vector<config::Section>;
  EXPECT_EQ(standInStream({}).format.describe(), "1280x720 SRGGB10");
  EXPECT_EQ(standInStream({.stages = Stages{{.type = "nlm"}}}).format.describe(), "1280x720 YUYV");
  EXPECT_EQ(
      standInStream({.source = {.settings = {{"format", "NV12"}, {"size", "640x480"}}}}).format.describe(),
      "640x480 NV12");
}

}  // namespace
}  // namespace ispd::test
