#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/config/config.h"
#include "daemon/sensors/lens_file.h"
#include "daemon/sinks/sink.h"
#include "daemon/sources/source.h"
#include "isp/compute/devices.h"
#include "isp/pipeline/plan.h"

namespace ispd {

struct Output {
  config::Section section;
  std::unique_ptr<Sink> sink;
  OutputFormat format;
};

/// Throws InputError if writing one of `paths` would overwrite an input, a configuration or another of them.
void refuseOverlaps(const std::vector<std::string>& inputs, const std::vector<std::string>& configurations,
                    const std::vector<config::Setting>& paths);

struct PlannedChain {
  std::vector<config::Section> stages;
  Plan plan;
  LensFiles lenses;
  std::string configuration;  ///< The main file, if there is one.
};

/// The configuration's chain for a stream, with no outputs yet. Throws InputError.
PlannedChain planChain(const config::Config& config, const StreamInfo& stream);
/// Files that are among `lenses` are not read again. `blanked` is as in StreamInfo.
PlannedChain planChain(const config::Config& config, const FrameFormat& input, const SensorProfile& sensor,
                       const LensFiles& lenses = {}, const Polygons& blanked = {});

/// A configuration that has passed every check: the source is open, and nothing has been written.
struct Job {
  config::Config config;
  compute::DeviceRequest device;
  ExposureSettings exposure;
  /// Null if the stream is a stand-in. For a camera that could not be opened, `absence` says why.
  std::unique_ptr<Source> source;
  std::string absence;
  StreamInfo stream;
  PlannedChain chain;
  PictureInfo picture;
  /// In the order of a result's frames.
  std::vector<Output> outputs;
};

enum class SourceUse { Open, StandIn };

/// Needs no compute device. Throws InputError, also if a sink's path or one of `otherOutputs` overlaps the
/// input, the configuration or another output.
Job prepareJob(const config::Config& config, const std::vector<config::Setting>& otherOutputs = {},
               SourceUse use = SourceUse::Open);

}  // namespace ispd
