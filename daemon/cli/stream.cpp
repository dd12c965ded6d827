#include "daemon/cli/stream.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "daemon/cli/progress.h"
#include "daemon/cli/report.h"
#include "daemon/files/paths.h"
#include "daemon/files/picture.h"
#include "daemon/service/before_after.h"
#include "daemon/service/frame_loop.h"
#include "daemon/service/signals.h"
#include "isp/base/log.h"

namespace ispd::cli {
namespace {

/// The picture is written last, which is too late to find that it cannot be.
config::Setting checkedPicturePath(const std::string& path) {
  config::withOrigin("--before-after", [&] { checkPictureFormat(path, PixelFormat::named("RGB24")); });
  const std::string folder = folderOf(path);
  if (access(folder.c_str(), W_OK) != 0)
    throw InputError("--before-after: cannot write in {}: {}", folder, std::strerror(errno));
  return {"path", path, "--before-after"};
}

bool writesStandardOutput(const Output& output) {
  const config::Setting* path = output.section.find("path");
  return path && (path->value == "-" || path->value == "/dev/stdout");
}

std::optional<uint64_t> expectedFrames(std::optional<uint64_t> available, std::optional<uint64_t> limit) {
  return available && (!limit || *available < *limit) ? available : limit;
}

}  // namespace

void stream(const config::Config& config, const StreamOptions& options, StreamMode mode) {
  std::vector<config::Setting> otherOutputs;
  if (options.beforeAfterPath)
    otherOutputs.push_back(checkedPicturePath(*options.beforeAfterPath));
  // A batch run has nothing to clean up yet, so a signal may simply end it.
  if (mode == StreamMode::Live)
    catchStopSignals();
  Job job = prepareJob(config, otherOutputs);
  std::optional<BeforeAfter> beforeAfter;
  if (options.beforeAfterPath)
    beforeAfter.emplace(job);

  Pipeline pipeline(compute::openDevice(job.device), std::move(job.plan));
  pipeline.setTiming(options.timings);
  catchStopSignals();
  for (const Output& output : job.outputs)
    config::withOrigin(output.section.origin, [&] { output.sink->open(); });

  PassTimes times;
  Progress progress(expectedFrames(job.stream.frameCount, options.frames), !options.quiet);
  const auto observe = [&](const Result& result) {
    if (options.timings)
      times.add(result.passMs);
    if (beforeAfter)
      beforeAfter->keep(result);
    progress.advance();
  };
  const auto pace = mode == StreamMode::Live ? std::optional(job.stream.fps) : std::nullopt;
  const uint64_t frames = runFrameLoop(*job.source, pipeline, job.outputs, {pace, options.frames, observe});
  progress.clear();

  if (stopRequested() && mode == StreamMode::Batch)
    throw Error("interrupted; the unfinished output was discarded");
  if (frames == 0 && stopRequested())
    return;
  if (frames == 0)
    throw InputError("the input holds no frames");
  for (const Output& output : job.outputs)
    output.sink->finish();
  if (beforeAfter)
    beforeAfter->write(*options.beforeAfterPath);
  log::debug("processed {} frames", frames);
  if (options.timings) {
    const bool outputTaken = std::any_of(job.outputs.begin(), job.outputs.end(), writesStandardOutput);
    fmt::print(outputTaken ? stderr : stdout, "{}", toText(timingReport(pipeline, job.stream.format, times)));
  }
}

}  // namespace ispd::cli
