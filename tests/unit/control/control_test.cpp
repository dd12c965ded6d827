#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <atomic>
#include <fstream>
#include <numeric>
#include <random>

#include "daemon/base/stream_json.h"
#include "daemon/control/client.h"
#include "daemon/control/reports.h"
#include "daemon/control/server.h"
#include "daemon/control/socket_path.h"
#include "isp/base/scratch_folder.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

StreamInfo fullStream() {
  StreamInfo stream{.format = {PixelFormat::named("SGRBG10"), {1024, 512}, 2080, 2},
                    .fps = {30000, 1001},
                    .frameCount = 7,
                    .sensorName = "imx219",
                    .exposure = ExposureLimits{0.1f, 33, 1, 8}};
  stream.sensor = {.blackLevel = std::array{0.1f, 0.2f, 0.3f, 1 / 3.0f},
                   .whiteLevel = 0.9f,
                   .decompanding = {{{0, 0}, {0.5f, 100}, {1, 9000}}},
                   .balance = Vector3{2, 1, 1.5f},
                   .ctCurve = {{{3000, {0.7f, 0.4f}}, {6000, {0.5f, 0.6f}}}},
                   .colorMatrices = {{{4000, Matrix3::diagonal({1, 2, 3})}}},
                   .shading = {{{5000, {{2, 2}, std::vector<Vector3>(4, {1.1f, 1.2f, 1.3f})}}}},
                   .noise = SensorNoise{1e-4f, 3e-7f},
                   .hotPixels = {{3, 4}},
                   .columnOffsets = {{0.01f, -0.02f}, 8}};
  return stream;
}

class FakeRemote : public Remote {
public:
  ServiceStatus status() const override { return {.lastError = "not UTF-8: \xff", .frames = 12}; }

  std::vector<SectionState> sections() const override {
    auto copy = std::make_shared<std::optional<float>>(strength.load());
    return {{"nlm", "nlm", "stage", {{Param("strength", copy.get(), {0, 4}, "How much."), "live"}}, copy}};
  }

  void set(const std::vector<config::Setting>& settings) override {
    float value = 0;
    Param("strength", &value, {0, 4}, "").set(settings.at(0).value);
    strength = value;
  }

  std::vector<FileInUse> files() const override { return {}; }
  Reloaded reload() override { return {.needsRestart = {"source.size"}}; }
  std::string save() override { throw Error("the disk is full"); }
  LiveCalibration calibrate(const CalibrationRequest& /*request*/) override { throw Error("no camera"); }
  ModelProfile profile() const override { return {}; }
  void focus() override {}
  void revert(Revert what) override { reverted = what; }

  std::shared_ptr<Watch> watch(const WatchOptions& /*options*/) override {
    return std::make_unique<FakeWatch>(*this);
  }

  std::atomic<float> strength = 1;
  std::atomic<Revert> reverted = Revert::Live;
  std::atomic<int> watches = 0;
  std::shared_ptr<Snapshot> snapshot;

private:
  class FakeWatch : public Watch {
  public:
    explicit FakeWatch(FakeRemote& remote) : remote_(remote) { ++remote_.watches; }
    ~FakeWatch() override { --remote_.watches; }

    std::shared_ptr<const Snapshot> next(std::chrono::milliseconds timeout) override {
      if (!remote_.snapshot)
        std::this_thread::sleep_for(timeout);
      return remote_.snapshot;
    }
    uint64_t missed() const override { return 3; }

  private:
    FakeRemote& remote_;
  };
};

template <typename Condition>
bool comesTrue(Condition condition) {
  for (const auto deadline = Clock::now() + 20s; Clock::now() < deadline; std::this_thread::sleep_for(5ms)) {
    if (condition())
      return true;
  }
  return false;
}

class Control : public testing::Test {
protected:
  void serve(ControlLimits limits = {}) { server_.emplace(path_, remote_, limits); }
  bool answers() const { return ControlClient(path_).request({{"command", "status"}}).at("frames") == 12; }

  /// Larger than a socket's buffer.
  void offerFrames() {
    FrameCopy raw{.format = fullStream().format, .metadata = {5, 1234567890123456789, 8.3f, 2, true}};
    raw.bytes.resize(raw.format.byteSize());
    std::iota(raw.bytes.begin(), raw.bytes.end(), 1);
    const FrameCopy grey{{PixelFormat::named("GREY"), {2, 2}}, {9, 8, 7, 6}};
    remote_.snapshot = std::make_shared<Snapshot>(
        Snapshot{.views = {raw, std::nullopt, grey}, .stream = fullStream(), .kelvin = 3456});
  }

  static Clock::time_point soon() { return Clock::now() + 20s; }
  static Json replyOn(Channel& channel) { return Json::parse(channel.readLine(1 << 20, soon())); }
  static void send(Channel& channel, const std::string& text) {
    channel.write(std::vector<uint8_t>(text.begin(), text.end()), soon());
  }

  ScratchFolder folder_;
  std::string path_ = folder_ / "control";
  FakeRemote remote_;
  std::optional<ControlServer> server_;
};

TEST_F(Control, CarriesRequestsAndBothKindsOfError) {
  serve();
  ControlClient client(path_);
  client.request({{"command", "set"}, {"values", {{"nlm.strength", "1.5"}}}});
  EXPECT_TRUE(failsWith(
      [&] {
        client.request({{"command", "set"}, {"values", {{"nlm.strength", 9}}}});
      },
      {"0 to 4"}));
  EXPECT_EQ(client.request({{"command", "get"}, {"key", "nlm.strength"}}).at("value"), "1.5");
  EXPECT_TRUE(failsWith(
      [&] {
        client.request({{"command", "get"}, {"key", "nlm.strenth"}});
      },
      {"did you mean 'nlm.strength'"}));
  EXPECT_EQ(client.request({{"command", "status"}})["values"]["nlm.strength"]["origin"], "live");
  EXPECT_EQ(client.request({{"command", "reload"}}).at("needs_restart"), Json::array({"source.size"}));
  client.request({{"command", "revert"}, {"what", "last_save"}});
  EXPECT_EQ(remote_.reverted, Remote::Revert::LastSave);
  EXPECT_EQ(client.request({{"command", "describe"}})["sections"][0]["params"][0], Json::parse(R"({
    "name": "strength", "type": "number", "value": "1.5", "origin": "live", "help": "How much.", "min": 0,
    "max": 4, "odd": false, "choices": [], "auto": true, "change": "live"})"));

  Channel channel(connectTo(path_));
  channel.writeLine(R"({"command": "save"})", soon());
  EXPECT_EQ(replyOn(channel), (Json{{"ok", false}, {"error", "the disk is full"}, {"bad_input", false}}));
}

TEST_F(Control, CarriesFramesWithTheirStream) {
  offerFrames();
  serve();
  ControlClient client(path_);
  EXPECT_TRUE(failsWith<Error>([&] { client.frame(); }, {"no watch"}));
  client.watch({{View::Raw, View::Motion, View::After}});
  for (int frame = 0; frame < 2; ++frame) {
    const Snapshot snapshot = client.frame().value();
    ASSERT_EQ(snapshot.views.size(), 3U);
    EXPECT_TRUE(snapshot.views[0].value().bytes == remote_.snapshot->views[0].value().bytes);
    EXPECT_EQ(snapshot.views[0].value().metadata.timestampNs, 1234567890123456789);
    EXPECT_FALSE(snapshot.views[1]);
    EXPECT_EQ(snapshot.views[2].value().bytes, (std::vector<uint8_t>{9, 8, 7, 6}));
    EXPECT_EQ(snapshot.kelvin, 3456);
    EXPECT_EQ(snapshot.stream.format, fullStream().format);
    EXPECT_EQ(snapshot.stream.sensor.blackLevel, fullStream().sensor.blackLevel);
    EXPECT_EQ(toJson(snapshot.stream), toJson(fullStream()));
  }
  EXPECT_EQ(client.request({{"command", "frame"}}).at("missed"), 3);
}

TEST_F(Control, RefusesGarbageAndGoesOn) {
  serve();
  std::vector<std::string> lines{"",
                                 "null",
                                 R"(["command"])",
                                 R"({"command": 1})",
                                 R"({"command": "stats"})",
                                 R"({"command": "get"})",
                                 R"({"command": "set", "values": []})",
                                 R"({"command": "revert", "what": "x"})",
                                 R"({"command": "watch", "views": []})",
                                 R"({"command": "watch", "views": ["raw"], "queue": -1})",
                                 R"({"command": "watch", "views": ["raw"], "queue": 33})",
                                 R"({"command": "status", "x": [[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]})",
                                 std::string(60000, '[')};
  std::mt19937 random(1);
  for (int count = 0; count < 100; ++count) {
    std::string& line = lines.emplace_back(random() % 200, ' ');
    std::generate(line.begin(), line.end(), [&] { return static_cast<char>(random()); });
    std::erase(line, '\n');
  }
  Channel channel(connectTo(path_));
  for (const std::string& line : lines) {
    channel.writeLine(line, soon());
    EXPECT_EQ(replyOn(channel).value("bad_input", false), true) << line;
  }
  channel.writeLine(R"({"command": "status", "x": "\"[[[[[[[[[[[[[[[[[[[["})", soon());
  EXPECT_EQ(replyOn(channel).at("frames"), 12);
  send(channel, "{\"command\": \"status\"}\n{\"command\": \"reload\"}\n");
  EXPECT_EQ(replyOn(channel).at("frames"), 12);
  EXPECT_TRUE(replyOn(channel).contains("needs_restart"));
}

TEST_F(Control, SaysThatARequestIsTooLong) {
  serve();
  ControlClient client(path_);
  EXPECT_TRUE(failsWith(
      [&] {
        client.request({{"command", "get"}, {"key", std::string(1 << 20, 'x')}});
      },
      {"longer than 65536"}));
  EXPECT_TRUE(answers());
}

TEST_F(Control, ServesOthersWhileAClientIsSlow) {
  serve({.transfer = 60s});
  Channel slow(connectTo(path_));
  for (char letter : std::string("{\"command\": \"status\"}\n")) {
    EXPECT_TRUE(answers());
    send(slow, {letter});
  }
  EXPECT_EQ(replyOn(slow).at("frames"), 12);
}

TEST_F(Control, DropsClientsThatStopSendingOrReading) {
  offerFrames();
  serve({.transfer = 100ms, .idle = 60s});
  Channel halfSent(connectTo(path_));
  send(halfSent, "{\"comm");
  Channel deaf(connectTo(path_));
  send(deaf, "{\"command\": \"watch\", \"views\": [\"raw\"]}\n{\"command\": \"frame\"}\n");
  EXPECT_TRUE(comesTrue([&] { return halfSent.isClosed() && deaf.isClosed(); }));
  EXPECT_EQ(remote_.watches, 0);
}

TEST_F(Control, DropsAnIdleClientWhichThenConnectsAgain) {
  serve({.idle = 500ms});
  ControlClient client(path_);
  client.watch({{View::Raw}});
  const Channel later(connectTo(path_));
  EXPECT_TRUE(comesTrue([&] { return later.isClosed() && remote_.watches == 0; }));
  server_.reset();
  serve();
  EXPECT_EQ(client.request({{"command", "status"}}).at("frames"), 12);
}

TEST_F(Control, LimitsTheNumberOfClients) {
  serve({.clients = 1});
  const Channel first(connectTo(path_));
  Channel second(connectTo(path_));
  EXPECT_EQ(replyOn(second).at("error"), "ispd has too many clients; try again later");
  first.shutDown();
  EXPECT_TRUE(comesTrue([&] { return !failsWith<Error>([&] { answers(); }, {}); }));
}

TEST_F(Control, StopsWithClientsInEveryState) {
  serve({.transfer = 1h, .idle = 1h});
  const Channel idle(connectTo(path_));
  Channel halfSent(connectTo(path_));
  send(halfSent, "{");
  Channel waiting(connectTo(path_));
  send(waiting, "{\"command\": \"watch\", \"views\": [\"raw\"]}\n{\"command\": \"frame\"}\n");
  replyOn(waiting);
  server_.reset();
  EXPECT_TRUE(idle.isClosed() && halfSent.isClosed() && waiting.isClosed());
  EXPECT_EQ(remote_.watches, 0);
  EXPECT_FALSE(std::filesystem::exists(path_));
}

TEST_F(Control, IsOpenToOwnerAndGroupWhateverTheUmask) {
  for (mode_t mask : {0, 077}) {
    const mode_t before = umask(mask);
    serve();
    umask(before);
    EXPECT_EQ(std::filesystem::status(path_).permissions(), std::filesystem::perms{0660});
  }
}

TEST_F(Control, TakesOverOnlyAStaleSocket) {
  const sockaddr_un address = socketAddress(path_);
  ASSERT_EQ(bind(UniqueFd(socket(AF_UNIX, SOCK_STREAM, 0)).get(), reinterpret_cast<const sockaddr*>(&address),
                 sizeof address),
            0);
  serve();
  EXPECT_TRUE(failsWith<Error>([&] { ControlServer(path_, remote_); }, {"in use"}));
  EXPECT_TRUE(answers());

  std::ofstream(folder_ / "file") << "kept";
  EXPECT_TRUE(failsWith([&] { ControlServer(folder_ / "file", remote_); }, {"not a socket"}));
  EXPECT_EQ(std::filesystem::file_size(folder_ / "file"), 4U);
  EXPECT_TRUE(failsWith([&] { ControlServer(folder_ / std::string(200, 'x'), remote_); }, {"107"}));
}

TEST_F(Control, FindsInstancesThatRun) {
  const std::vector<std::string> folders{folder_ / "user", folder_ / "system"};
  for (const char* name : {"user/front", "user/stopped", "system/back"})
    std::filesystem::create_directories(folder_ / name);
  EXPECT_TRUE(failsWith<Error>([&] { socketPath("", folders); }, {"no ispd is running"}));
  const ControlServer back(folder_ / "system/back/control", remote_);
  EXPECT_EQ(socketPath("", folders), folder_ / "system/back/control");
  const ControlServer front(folder_ / "user/front/control", remote_);
  EXPECT_TRUE(failsWith([&] { socketPath("", folders); }, {"--instance", "back, front"}));
  EXPECT_EQ(socketPath("front", folders), folder_ / "user/front/control");
  EXPECT_TRUE(failsWith<Error>([&] { socketPath("stopped", folders); }, {"named 'stopped'"}));
}

TEST(ValueReport, FindsASectionByItsNameOrItsType) {
  float gain = 2;
  const std::vector<SectionState::Value> values{{Param("gain", &gain, {0, 4}, ""), "live"}};
  const std::vector<SectionState> sections{{"source", "file", "source", values},
                                           {"look", "tone", "stage", values},
                                           {"fine", "nlm", "stage", values},
                                           {"coarse", "nlm", "stage", values}};
  for (const char* key : {"look.gain", "tone.gain", "coarse.gain"})
    EXPECT_EQ(valueReport(sections, key).at("value"), "2") << key;
  EXPECT_TRUE(failsWith([&] { valueReport(sections, "nlm.gain"); }, {"fine, coarse"}));
  EXPECT_TRUE(failsWith([&] { valueReport(sections, "file.gain"); }, {"no section 'file'"}));
}

TEST(StreamJson, RefusesWhatIsImpossible) {
  const std::vector<std::pair<std::string, Json>> damage{{"/format/width", -4},
                                                         {"/format/width", 4294968320},
                                                         {"/format/height", 512.5},
                                                         {"/sensor/hot_pixels/0/1", 1e300},
                                                         {"/frame_count", -1},
                                                         {"/format/pixel", "XYZ"},
                                                         {"/fps/1", 0},
                                                         {"/sensor/shading/0/value/nodes", "3x3"},
                                                         {"/sensor/greys/1/kelvin", 100},
                                                         {"/sensor/black_level", {1}},
                                                         {"/sensor/white_level", 1e300},
                                                         {"/sensor", 1}};
  for (const auto& [place, value] : damage) {
    Json json = toJson(fullStream());
    json.at(Json::json_pointer(place)) = value;
    EXPECT_TRUE(failsWith([&] { streamFromJson(json); }, {})) << place;
  }
}

}  // namespace
}  // namespace ispd::test
