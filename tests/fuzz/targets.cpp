#include "tests/fuzz/targets.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cstdlib>

#include "daemon/base/json_line.h"
#include "daemon/config/loader.h"
#include "daemon/control/session.h"
#include "daemon/files/paths.h"
#include "daemon/files/points_csv.h"
#include "daemon/files/recording.h"
#include "daemon/sensors/lens_file.h"
#include "daemon/sensors/tuning_files.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/job.h"
#include "daemon/stream/remote.h"
#include "daemon/tune/guard.h"
#include "daemon/tune/site.h"
#include "isp/base/log.h"
#include "isp/base/scratch_folder.h"
#include "isp/base/text.h"
#include "isp/image/masked_area.h"
#include "tests/support/plans.h"

// No target opens a device, or a path or an address that its input names.
namespace ispd::fuzz {
namespace {

void require(bool holds, const char* what) {
  if (!holds)
    throw std::logic_error(what);
}

/// Whether `action` took its input.
template <typename Action>
bool accepts(Action action) {
  try {
    action();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void writeAll(const UniqueFd& fd, const std::string& bytes) {
  require(write(fd.get(), bytes.data(), bytes.size()) == std::ssize(bytes), "the input is too long to hold");
}

/// Bytes that can be opened by a path.
class Stored {
public:
  static Stored inFile(const std::string& bytes) {
    UniqueFd file(memfd_create("input", MFD_CLOEXEC));
    writeAll(file, bytes);
    return Stored(std::move(file));
  }

  static Stored inPipe(const std::string& bytes) {
    std::array<int, 2> ends{};
    require(pipe2(ends.data(), O_NONBLOCK) == 0, "no pipe");
    writeAll(UniqueFd(ends[1]), bytes);
    return Stored(UniqueFd(ends[0]));
  }

  std::string path() const { return fmt::format("/proc/self/fd/{}", fd_.get()); }

private:
  explicit Stored(UniqueFd fd) : fd_(std::move(fd)) {}

  UniqueFd fd_;
};

FrameFormat mosaic() {
  return {PixelFormat::named("SRGGB10"), {64, 48}};
}

/// Values that a parser lets through must not harm the code that takes them.
void plan(const config::Config& config, const FrameFormat& format = mosaic(),
          const SensorProfile& sensor = {}) {
  config::makeExposureSettings(config.exposure);
  for (const config::Section& stage : config.chain(defaultStages(format))) {
    if (const config::Setting* path = stage.find("calibration"); path && !path->value.empty())
      throw InputError("a lens's file would be opened");
  }
  planChain(config, format, sensor).plan.passes();
}

void configuration(const std::string& bytes) {
  const config::Config config = config::mergeLayers({config::parseDocument(bytes, "cam.yaml")});
  config::makeDeviceRequest(config.compute);
  if (!config.source.type.empty())
    config::makeSource(config.source);
  for (const config::Section& sink : config.sinks)
    config::makeSink(sink);
  plan(config);
  DayNightSection::from(config.dayNight);
  makeFocusSettings(config.focus);
}

void savedTuning(const std::string& bytes) {
  config::Config config;
  for (const config::Setting& setting : config::savedSettings(config::parseDocument(bytes, "tuning.yaml")))
    config.set(setting);
  plan(config);
}

void profile(const std::string& bytes) {
  plan({}, mosaic(), parseProfile(config::parseDocument(bytes, "profile.yaml")).over({}, mosaic()));
}

void tuningFile(const std::string& bytes) {
  const std::optional<Tuning> tuning = importTuning(config::parseDocument(bytes, "imx219.json"));
  if (!tuning)
    throw InputError("not a tuning file");
  plan({}, mosaic(), tuning->profile.over({}, mosaic()));
}

void lens(const std::string& bytes) {
  const std::string line = toString(parseLens(bytes, "lens"));
  require(accepts([&] { parseLens(line, "line"); }), "a lens's own line was refused");
  Chain chain = test::chainOf({"dewarp calibration=lens view=fill pitch=10"});
  chain.front().stage->findLens([&](const std::string& name) { return parseLens(bytes, name); });
  Plan(test::formatOf("NV12", {64, 48}), {}, std::move(chain)).picture().mapping.fromSensor({0, 0});
}

/// What options take. Whatever is read must read the same once it has been printed.
void value(const std::string& text) {
  const std::array taken{
      accepts([&] { parseNumbers(text); }),
      accepts([&] { require(parseSize(toString(parseSize(text))) == parseSize(text), "a size changed"); }),
      accepts([&] {
        require(parseFraction(toString(parseFraction(text))) == parseFraction(text), "a rate changed");
      }),
      accepts([&] {
        const MaskedArea area(parsePolygons(text), {37, 21});
        require(parsePolygons(toString(area.masks())) == area.masks(), "a polygon changed");
      }),
      accepts([&] { PixelFormat::named(text); })};
  if (const std::optional<SequencePattern> pattern = SequencePattern::parse(text)) {
    const std::string path = pattern->path(42);
    require(pattern->numberOf(path.substr(path.rfind('/') + 1)) == 42u, "a frame's number changed");
  } else if (std::ranges::count(taken, true) == 0) {
    throw InputError("not a value");
  }
}

std::vector<std::vector<uint8_t>> framesOf(const Stored& stored) {
  const std::unique_ptr<FrameReader> reader = openFrameReader(stored.path(), {});
  const FileInfo& info = reader->info();
  std::vector<std::vector<uint8_t>> frames;
  for (std::vector<uint8_t> frame(info.format.byteSize()); reader->read(frame);)
    frames.push_back(frame);
  require(!frames.empty() && info.frameCount.value_or(frames.size()) == frames.size(), "a wrong frame count");
  return frames;
}

void frames(const std::string& bytes) {
  std::vector<std::vector<uint8_t>> piped;
  accepts([&] { piped = framesOf(Stored::inPipe(bytes)); });
  require(framesOf(Stored::inFile(bytes)) == piped, "a pipe and a file differ");
}

void recording(const std::string& bytes) {
  const Stored stored = Stored::inFile(bytes);
  const config::Config config = recordedConfig(stored.path());
  const FileInfo info = openFrameReader(stored.path(), {})->info();
  plan(config, info.format, info.sensor);
  frames(bytes);
}

void points(const std::string& bytes) {
  InputFile file(Stored::inFile(bytes).path());
  readPoints(file);
}

/// Checks changes as the service does, and has no camera.
class PlanningRemote : public Remote {
public:
  ServiceStatus status() const override { return {}; }
  std::vector<SectionState> sections() const override {
    auto strength = std::make_shared<float>(1);
    return {{"nlm", "nlm", "stage", {{Param("strength", strength.get(), {0, 4}, ""), "live"}}, strength}};
  }
  void set(const std::vector<config::Setting>& settings) override {
    config::Config config;
    for (const config::Setting& setting : settings)
      config.set(setting);
    plan(config);
  }
  std::vector<FileInUse> files() const override { return {}; }
  Reloaded reload() override { return {}; }
  std::string save() override { return {}; }
  void revert(Revert /*what*/) override {}
  LiveCalibration calibrate(const CalibrationRequest& request) override {
    return {request.subject, {.picture = {{PixelFormat::named("RGB24"), {1, 1}}}}};
  }
  ModelProfile profile() const override { return {}; }
  void focus() override {}
  std::shared_ptr<Watch> watch(const WatchOptions& /*options*/) override { return std::make_unique<Blind>(); }

private:
  struct Blind : Watch {
    std::shared_ptr<const Snapshot> next(std::chrono::milliseconds /*timeout*/) override { return nullptr; }
    uint64_t missed() const override { return 0; }
  };
};

/// Each line must get one reply, which blames the request if it is a refusal.
void controlRequests(const std::string& bytes) {
  PlanningRemote remote;
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "no socket");
  Channel server{UniqueFd(ends[0])};
  Channel client{UniqueFd(ends[1])};
  // The replies wait in the socket, which holds only so many.
  std::vector<std::string> lines = split(R"({"command": "watch", "views": ["raw"]})"
                                         "\n" +
                                             std::string(trim(bytes)),
                                         '\n');
  lines.resize(std::min<size_t>(lines.size(), 16));
  client.writeLine(join(lines, "\n"), Clock::now());
  serveClient(server, remote, {.transfer = {}, .idle = {}});

  bool refused = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const nlohmann::json reply = fromLine(client.readLine(1 << 20, Clock::now()));
    refused |= reply.at("ok") != true;
    require(reply.at("ok") == true || reply.at("bad_input") == true, "a request made the service fail");
  }
  if (refused)
    throw InputError("a request was refused");
}

#ifdef ISPD_TUNE
/// A Host header, a resource, a query and a body, on a line each.
void pageRequest(const std::string& bytes) {
  static const ScratchFolder kNoService;
  static const tune::Guard kGuard({"127.0.0.1"});
  std::vector<std::string> lines = split(bytes, '\n');
  lines.resize(4);
  tune::Request request{
      lines[3].empty() ? "GET" : "POST", "/" + lines[1], {}, {{"host", lines[0]}}, lines[3]};
  for (const std::string& field : split(lines[2], '&'))
    request.query[field.substr(0, field.find('='))] = field.substr(field.find('=') + 1);
  require(kGuard.refusal(request).value_or(tune::Response{}).status == 403, "let in without the token");
  const int status = tune::Site(kNoService / "control").answer(lines[1], request).status;
  if (!tune::Address::parse(lines[0]) || status / 100 == 4)
    throw InputError("the request was refused");
}
#endif

}  // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> kTargets{
      {"config", configuration},
      {"saved", savedTuning},
      {"profile", profile},
      {"tuning", tuningFile},
      {"values", value},
      {"y4m", frames},
      {"pnm", frames},
      {"recording", recording},
      {"points", points},
      {"control", controlRequests},
      {"lens", lens},
#ifdef ISPD_TUNE
      {"page", pageRequest},
#endif
  };
  return kTargets;
}

/// libFuzzer's entry. ISPD_FUZZ_TARGET names the target.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const Target kTarget = [] {
    log::setLevel(log::Level::Error);
    const char* name = std::getenv("ISPD_FUZZ_TARGET");
    require(name && targets().contains(name), "set ISPD_FUZZ_TARGET to the name of a folder of seeds");
    return targets().at(name);
  }();
  accepts([&] { kTarget({bytes, bytes + size}); });
  return 0;
}

}  // namespace ispd::fuzz
