#include <gtest/gtest.h>

#include "daemon/sinks/registry.h"
#include "tests/support/errors.h"

namespace ispd {
namespace {

using test::failsWith;

FrameFormat negotiate(Sink& sink, Size picture) {
  return sink.negotiate({}, {ColorModel::Rgb, picture}).frame;
}

TEST(LoopbackSink, DefaultsToWhatBrowsersAssume) {
  const FrameFormat frame = negotiate(*createSink("loopback"), {641, 481});
  EXPECT_EQ(frame.describe(), "640x480 YUYV");
  EXPECT_EQ(frame.encoding, (YuvEncoding{YuvMatrix::Bt601, YuvRange::Limited}));
}

TEST(LoopbackSink, RefusesWhatReadersCannotTake) {
  const auto negotiateWith = [](const char* key, const char* value) {
    const std::unique_ptr<Sink> sink = createSink("loopback");
    sink->set(key, value);
    negotiate(*sink, {640, 480});
  };
  EXPECT_TRUE(failsWith([&] { negotiateWith("format", "RGB24"); }, {"RGB24", "YUYV, NV12 or YU12"}));
  EXPECT_TRUE(failsWith([&] { negotiateWith("size", "853x480"); }, {"853x480", "854x480"}));
}

TEST(LoopbackSink, SaysWhatIsWrongWithTheDevice) {
  const auto open = [](const char* device) {
    const std::unique_ptr<Sink> sink = createSink("loopback");
    sink->set("device", device);
    negotiate(*sink, {640, 480});
    sink->open();
  };
  EXPECT_TRUE(
      failsWith<Error>([&] { open("/dev/no-such-video"); }, {"no-such-video", "modprobe v4l2loopback"}));
  EXPECT_TRUE(failsWith<Error>([&] { open("/dev/null"); }, {"/dev/null is not a v4l2loopback device"}));
}

}  // namespace
}  // namespace ispd
