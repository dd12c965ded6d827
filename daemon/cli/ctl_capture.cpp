#include "daemon/cli/ctl_capture.h"

#include <filesystem>

#include "daemon/base/signals.h"
#include "daemon/cli/progress.h"
#include "daemon/control/chosen_matrix.h"
#include "daemon/files/container.h"
#include "daemon/files/dng_writer.h"
#include "daemon/files/paths.h"
#include "daemon/files/picture.h"
#include "daemon/files/recording.h"
#include "isp/base/log.h"

namespace ispd::cli {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

/// About a second of frames, for a disk that pauses.
constexpr size_t kRecordingQueue = 32;
/// A camera that has just started needs time, and a number of frames, for AE and for the day or the night.
constexpr auto kSettlingTime = 1500ms;
constexpr uint64_t kSettlingFrames = 45;
constexpr auto kLongestSettling = 6s;

/// Returns nothing after a stop signal. Waits longer for kernels to compile than for a camera to appear.
std::optional<Snapshot> nextFrame(ControlClient& client) {
  const Clock::time_point start = Clock::now();
  while (!stopRequested()) {
    if (std::optional<Snapshot> snapshot = client.frame())
      return snapshot;
    const Json status = client.request({{"command", "status"}});
    if (Clock::now() - start > (status.at("state") == "waiting" ? 5s : 300s))
      throw Error("no frame comes: {}", status.at("activity").get<std::string>());
  }
  return std::nullopt;
}

Snapshot firstFrame(ControlClient& client) {
  std::optional<Snapshot> snapshot = nextFrame(client);
  if (!snapshot)
    throw Error("interrupted before the first frame");
  return std::move(*snapshot);
}

const FrameCopy& frameOf(const Snapshot& snapshot) {
  const std::optional<FrameCopy>& view = snapshot.views.at(0);
  if (!view)
    throw Error("ispd sent a frame with no pixels");
  return *view;
}

Snapshot settledFrame(ControlClient& client) {
  Snapshot snapshot = firstFrame(client);
  const uint64_t first = frameOf(snapshot).metadata.sequence;
  const Clock::time_point start = Clock::now();
  const auto isSettled = [&] {
    const Clock::duration waited = Clock::now() - start;
    const uint64_t frames = frameOf(snapshot).metadata.sequence - first;
    return waited >= kLongestSettling || (waited >= kSettlingTime && frames >= kSettlingFrames);
  };
  while (!isSettled())
    snapshot = firstFrame(client);
  return snapshot;
}

void refuseFileInUse(ControlClient& client, const std::string& path) {
  // Any number of writers can share /dev/null.
  if (std::error_code ignored; std::filesystem::is_character_file(path, ignored))
    return;
  for (const Json& file : client.request({{"command", "describe"}}).value("files", Json::array())) {
    const auto used = file.at("path").get<std::string>();
    if (samePlace(used, path) || overlaps(used, path))
      throw InputError("writing {} would overwrite the service's {} {}; choose another path", path,
                       file.at("role").get<std::string>(), used);
  }
}

/// The service's sections, with `day_night.mode` as it has come out. A replay could not tell, since that
/// depends on the frames before the recording. Lenses' calibrations take the place of their files' names.
Json sectionsForReplay(ControlClient& client) {
  const Json described = client.request({{"command", "describe"}});
  const Json lenses = described.value("lenses", Json::object());
  Json sections = described.at("sections");
  for (Json& section : sections) {
    for (Json& param : section.at("params")) {
      if (section.at("type") == "day_night" && param.at("name") == "mode")
        param["value"] = client.request({{"command", "status"}}).at("day_night");
      if (param.at("name").get<std::string>().ends_with("calibration"))
        param["value"] = lenses.value(param.at("value").get<std::string>(), param.at("value"));
    }
  }
  return sections;
}

}  // namespace

void takeSnapshot(ControlClient& client, const CtlOptions& options) {
  const std::string& path = options.arguments.front();
  const bool raw = extensionOf(path) == ".dng";
  if (!raw && extensionOf(path) != ".png" && containerByExtension(path) != Container::Jpeg)
    throw InputError("{}: a snapshot is a .png or .jpg of the picture, or a .dng of the raw frame", path);
  refuseFileInUse(client, path);

  const bool wasStreaming = client.request({{"command", "status"}}).at("state") == "streaming";
  client.watch({{raw ? View::Raw : View::After}});
  Snapshot snapshot = wasStreaming ? firstFrame(client) : settledFrame(client);
  if (raw) {
    applyChosenMatrix(client.request({{"command", "describe"}}).at("sections"), snapshot.stream.sensor);
    writeDng(path, snapshot);
  } else {
    writePicture(path, frameOf(snapshot).view());
  }
}

void record(ControlClient& client, const CtlOptions& options) {
  const std::string& path = options.arguments.front();
  refuseFileInUse(client, path);
  catchStopSignals();
  client.watch({{View::Raw}, kRecordingQueue, true});
  std::optional<Snapshot> snapshot = firstFrame(client);
  const FrameFormat format = snapshot->stream.format;
  const Json sections = sectionsForReplay(client);
  RecordingWriter writer(path, snapshot->stream, sections);

  Progress progress(options.frames, !options.quiet);
  uint64_t frames = 0;
  uint64_t missed = 0;
  uint64_t expected = frameOf(*snapshot).metadata.sequence;
  std::string failure;
  while (snapshot) {
    FrameView frame = frameOf(*snapshot).view();
    if (*frame.format != format) {
      failure = "the camera changed its format";
      break;
    }
    // Count gaps here: the service's count of drops includes frames after the recording's end.
    if (frame.metadata.sequence > expected) {
      missed += frame.metadata.sequence - expected;
      frame.metadata.afterGap = true;
    }
    expected = frame.metadata.sequence + 1;
    writer.add(frame);
    progress.advance();
    if (++frames == options.frames)
      break;
    try {
      snapshot = nextFrame(client);
    } catch (const Error& error) {
      failure = error.what();
      break;
    }
  }
  writer.finish();
  progress.clear();

  if (missed > 0)
    log::warning("{} frames were missed, so a replay may differ; the disk or ispd did not keep up", missed);
  if (!failure.empty())
    throw Error("{} ends early, after {} frames: {}", path, frames, failure);
  log::info("recorded {} frames in {}", frames, path);
  try {
    if (!replayAlike(sections, sectionsForReplay(client)))
      log::warning("the settings have changed meanwhile, and a replay has those of the first frame");
  } catch (const Error& error) {
    log::debug("the recording is whole, but ispd has gone: {}", error.what());
  }
}

}  // namespace ispd::cli
