#include <optional>
#include <thread>

#include "daemon/doctor/checks.h"
#include "daemon/outputs/placeholder.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/job.h"
#include "daemon/settings/stand_in.h"
#include "daemon/sinks/shared/stream_names.h"
#include "isp/base/log.h"
#include "isp/base/scratch_folder.h"

namespace ispd::doctor {
namespace {

StreamInfo streamOf(const config::Config& config) {
  try {
    if (const std::unique_ptr<Source> source = harmlessSource(config))
      return source->open();
  } catch (const Error& error) {
    log::debug("the source's own check says this too: {}", error.what());
  }
  return standInStream(config);
}

}  // namespace

Finding checkSink(const config::Config& config, const config::Section& section, bool mayBeInUse) {
  std::optional<ScratchFolder> sockets;
  const std::unique_ptr<Sink> sink = config::makeSink(section);
  if (!sink)
    return {Finding::Verdict::Skipped, "it is not enabled"};
  StreamNames().add(section);
  const SinkPolicy policy = sink->policy();
  if (policy.reopens && mayBeInUse)
    return {Finding::Verdict::Skipped, "a running ispd may need it; stop that to try it"};
  if (pathIsStream(section))
    return {Finding::Verdict::Skipped, "a trial would send frames to its reader"};

  const StreamInfo stream = streamOf(config);
  PictureInfo picture = planChain(config, stream).plan.picture();
  // The stand-in for a camera of unknown size is huge if a crop needs the room.
  if (stream.isStandIn && picture.size.area() > 16 * kStandInSize.area())
    picture.size = kStandInSize;
  // No reader looks for a shared sink's socket there.
  const auto makeFolder = [&] { return sockets.emplace().path(); };
  if (policy.reopens)
    sink->joinService({.name = section.label(), .makeInstanceFolder = makeFolder});
  sink->negotiate(stream, picture);
  // Outside the service, and without finish(), a file sink leaves what is at its path as it was.
  sink->open();
  const FrameFormat format = sink->negotiate(stream, picture).frame;
  const std::vector<uint8_t> frame = drawPlaceholder(format, "ISPD DOCTOR");
  sink->write({&format, frame});
  for (int i = 0; policy.placeholder && i < 10; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    sink->write({&format, frame});
  }
  sink->close();
  return {Finding::Verdict::Works, "it takes " + format.describe()};
}

}  // namespace ispd::doctor
