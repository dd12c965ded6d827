#pragma once

#include <string>
#include <vector>

#include "daemon/stream/timing_report.h"
#include "isp/pipeline/launch_search.h"

namespace ispd::cli {

struct TunedPass {
  std::string name;
  std::string kernel;
  Size size;
  LaunchTuning tuning;
};

struct BenchReport {
  Fraction sourceFps;
  std::vector<TunedPass> tuned;
  TimingReport timings;
  double frameMs = 0;  ///< On the device, with all passes launched together.
  /// The same for a well-lit scene in which nothing moves. All else is for the worst case.
  double stillFrameMs = 0;
  double latencyMs = 0;  ///< Host to host, for one frame alone.
  double fps = 0;        ///< Host to host, with frames overlapping.
  bool isNight = false;  ///< The camera switches between day and night, and night is the slower.

  /// Latency over the frame period. `run` finishes each frame before it takes the next.
  double load() const { return latencyMs / 1000 * sourceFps.value(); }
  bool holdsRate() const { return load() < 1; }
};

std::string toText(const BenchReport& report);
std::string toJson(const BenchReport& report);

}  // namespace ispd::cli
