#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "daemon/cli/device_report.h"
#include "daemon/sources/registry.h"
#include "isp/base/text.h"
#include "tests/v4l2/model/board.h"

namespace ispd::test {
namespace {

using namespace std::chrono_literals;

std::string fileOf(const std::string& board) {
  return fmt::format("{}/{}.yaml", ISPD_BOARDS, board);
}

/// The source of the configuration that `ispd devices --print-config` prints.
std::unique_ptr<Source> printedSource() {
  testing::internal::CaptureStdout();
  cli::printConfiguration(v4l2::surveyDevices());
  auto keys =
      YAML::Load(testing::internal::GetCapturedStdout())["source"].as<std::map<std::string, std::string>>();
  EXPECT_EQ(keys.extract("type").mapped(), "v4l2");
  std::unique_ptr<Source> source = makeV4l2Source();
  for (const auto& [key, value] : keys)
    source->set(key, value);
  return source;
}

unsigned sampleAt(const FrameFormat& format, std::span<const uint8_t> frame, int x, int y) {
  const std::span<const uint8_t> row = frame.subspan(size_t(y) * format.stride);
  if (format.pixel.packing == Packing::Mipi)
    return row[x / 4 * 5 + x % 4] << 2 | (row[x / 4 * 5 + 4] >> (x % 4 * 2) & 3);
  return (row[2 * x] | row[2 * x + 1] << 8) >> format.shift;
}

/// The printed configuration, running on a board.
class Session {
public:
  explicit Session(model::Board& board) : board_(board), source_(printedSource()), info_(source_->open()) {
    source_->start();
  }

  const StreamInfo& info() const { return info_; }
  Source& source() const { return *source_; }

  CapturedBuffer borrow() {
    awaitFrame();
    std::optional<CapturedBuffer> frame = source_->borrowBuffer();
    if (!frame)
      throw Error("the frame is not in one piece");
    return *frame;
  }

  void expectScene() {
    const FrameFormat& format = info_.format;
    EXPECT_TRUE(format.pixel.name.starts_with(model::BusFormat::nameOf(board_.sensor().picture().code)))
        << format.pixel.name;
    const auto expectIn = [&](std::span<const uint8_t> frame) {
      for (const int y : {0, format.size.height - 1}) {
        for (const int x : {0, 1, 2, 3, format.size.width - 1})
          EXPECT_EQ(sampleAt(format, frame, x, y), model::sceneAt(x, y)) << "at " << x << ", " << y;
      }
    };
    expectIn(borrow().pages->bytes());
    awaitFrame();
    std::vector<uint8_t> copy(format.byteSize());
    source_->read(copy);
    expectIn(copy);
  }

  /// The sensor must have it, and the frames must say so.
  void expectExposure(const ExposureRequest& request) {
    source_->requestExposure(request);
    const auto isNear = [](double value, double wanted) { return std::abs(value / wanted - 1) < 0.02; };
    const auto hasArrived = [&](const FrameMetadata& frame) {
      return isNear(frame.exposureMs, request.exposureMs) && isNear(frame.analogueGain, request.analogueGain);
    };
    // On a busy machine the source takes the sensor to be many frames ahead.
    int frames = 0;
    while (!hasArrived(borrow().metadata))
      ASSERT_LT(++frames, 1000) << "no frame has " << request.exposureMs << " ms at " << request.analogueGain;
    EXPECT_PRED2(isNear, board_.sensor().exposureMs(), request.exposureMs);
    EXPECT_PRED2(isNear, board_.sensor().gain(), request.analogueGain);
  }

private:
  void awaitFrame() {
    if (!board_.deliverFrame() || !source_->waitForFrame(0ms))
      throw Error("no frame arrives");
  }

  model::Board& board_;
  std::unique_ptr<Source> source_;
  StreamInfo info_;
};

struct Situation {
  std::string board;
  std::string program;  ///< The one that used the camera last; empty after a boot.
};

std::vector<Situation> situations() {
  std::vector<Situation> all;
  for (const auto& file : std::filesystem::directory_iterator(ISPD_BOARDS)) {
    if (file.path().extension() != ".yaml")
      continue;
    all.push_back({file.path().stem()});
    const YAML::Node board = YAML::LoadFile(file.path());
    for (const auto& entry : board["used_by"])
      all.push_back({file.path().stem(), entry.first.as<std::string>()});
  }
  return all;
}

std::string nameOf(const Situation& situation) {
  std::string name = situation.board + "_after_" + (situation.program.empty() ? "boot" : situation.program);
  std::ranges::replace(name, '-', '_');
  return name;
}

std::ostream& operator<<(std::ostream& stream, const Situation& situation) {
  return stream << nameOf(situation);
}

class OnBoard : public testing::TestWithParam<Situation> {};

TEST_P(OnBoard, ThePrintedConfigurationStreams) {
  model::Board board(fileOf(GetParam().board));
  if (!GetParam().program.empty())
    board.letUse(GetParam().program);
  {
    Session session(board);
    const StreamInfo& info = session.info();
    ASSERT_EQ(info.format.describe(), board.spec["expect"].as<std::string>());
    EXPECT_NEAR(info.fps.value(), 30, 0.1);
    EXPECT_NEAR(board.sensor().fps(), info.fps.value(), 0.1);
    session.expectScene();
    EXPECT_EQ(board.streamingNode()->memory, board.is("uncached") ? V4L2_MEMORY_DMABUF : V4L2_MEMORY_MMAP);

    const ExposureLimits limits = info.exposure.value_or(ExposureLimits{});
    ASSERT_GT(limits.longestMs, 30);
    ASSERT_GT(limits.highestGain, 10);
    session.expectExposure({10, 4});
    session.expectExposure({limits.longestMs, limits.highestGain});
  }
  EXPECT_EQ(board.streamingNode(), nullptr);
  // And again, as ispd itself has left the board.
  Session(board).borrow();
}

INSTANTIATE_TEST_SUITE_P(Boards, OnBoard, testing::ValuesIn(situations()),
                         [](const auto& test) { return nameOf(test.param); });

TEST(Boards, AFullHeapLeavesTheDriversOwnBuffers) {
  model::Board board(fileOf("pi5-module2"));
  board.heap.capacity = 2;
  Session session(board);
  session.expectScene();
  EXPECT_EQ(board.streamingNode()->memory, V4L2_MEMORY_MMAP);
}

TEST(Boards, CameraModule3HasALensAndModule2HasNone) {
  for (const char* name : {"pi4-module3", "pi5-module3"}) {
    model::Board board(fileOf(name));
    const Session session(board);
    EXPECT_NEAR(session.info().lensPosition.value_or(0), 480.0 / 1023, 1e-6) << name;
    session.source().moveLens(0.75f);
    EXPECT_EQ(board.entityNamed("dw9807").controls.at(V4L2_CID_FOCUS_ABSOLUTE).value, 767) << name;
  }
  model::Board board(fileOf("pi5-module2"));
  EXPECT_FALSE(Session(board).info().lensPosition);
}

TEST(Boards, RockchipsOtherNodesKeepTheirLinks) {
  model::Board board(fileOf("rk3588"));
  const std::vector before = board.links;
  Session(board).borrow();
  EXPECT_TRUE(board.links == before);
}

TEST(Boards, AnotherCameraKeepsItsLinksWhereAWayIsFree) {
  for (const auto& [name, program] : {Situation{"camss", "libcamera-on-another-port"},
                                      Situation{"ipu6-intel", "camera-hal-on-another-port"}}) {
    model::Board board(fileOf(name));
    board.letUse(program);
    const std::vector before = board.links;
    Session(board).borrow();
    for (size_t i = 0; i < before.size(); ++i)
      EXPECT_TRUE(!before[i].isEnabled() || board.links[i].isEnabled())
          << before[i].source.entity->name << " -> " << before[i].sink.entity->name;
  }
}

TEST(Boards, OnlyNodesThatTheSensorReachesAreListed) {
  for (const char* name : {"ipu6", "imx8-isi", "imx8-isi-routing"}) {
    const model::Board board(fileOf(name));
    EXPECT_EQ(v4l2::surveyDevices().cameras.size(), 1u) << name;
  }
}

}  // namespace
}  // namespace ispd::test
