#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/config/config.h"
#include "daemon/sinks/sink.h"
#include "daemon/sources/source.h"
#include "isp/compute/devices.h"
#include "isp/pipeline/plan.h"

namespace ispd {

struct Output {
  config::Section section;
  std::unique_ptr<Sink> sink;
  OutputFormat format;
  size_t index = 0;  ///< Among a result's frames.
};

/// A configuration that has passed every check: the source is open, and nothing has been written.
struct Job {
  compute::DeviceRequest device;
  std::unique_ptr<Source> source;
  StreamInfo stream;
  std::vector<config::Section> stages;
  Plan plan;
  std::vector<Output> outputs;
};

/// Needs no compute device. Throws InputError, also if a sink's path or one of `otherOutputs` overlaps the
/// input, the configuration or another output.
Job prepareJob(const config::Config& config, const std::vector<config::Setting>& otherOutputs = {});

}  // namespace ispd
