#pragma once

#include <chrono>
#include <functional>
#include <set>

#include "daemon/cli/bench_input.h"
#include "daemon/stream/timing_report.h"
#include "isp/pipeline/pipeline.h"

namespace ispd::cli {

using Seconds = std::chrono::duration<double>;

/// A measurement lasts for at least this many frames and this much time.
struct Length {
  uint64_t frames = 0;
  Seconds time{};
};

/// Keeps a pipeline busy, with a clip for each measurement. Each input buffer is filled once, so that no host
/// copy is measured.
class Feeder {
public:
  Feeder(Pipeline& pipeline, const BenchInput& input, Fraction fps)
      : pipeline_(pipeline), input_(input), periodNs_(static_cast<int64_t>(1e9 / fps.value())) {}

  /// Throughput, with the pipeline kept full.
  double framesPerSecond(Length length);

  /// Times frames one by one: each pass, the whole frame on the device, or with Timing::Off the latency from
  /// submitting a frame to having its result in host memory.
  PassTimes measure(Length length, Timing timing);
  /// The same on the device, for a scene that has to last before it shows: it starts once the temporal
  /// denoiser has settled, and every frame is copied in.
  PassTimes measureSettled(Length length, Timing timing);
  size_t outputHash(uint64_t frames);

private:
  /// Gets each result and the host's time for it, and says whether the frame counts.
  using Visitor = std::function<bool(const Result&, Seconds)>;

  void oneByOne(Length length, Timing timing, const Visitor& visit);
  void submit();
  void endClip();

  Pipeline& pipeline_;
  const BenchInput& input_;
  int64_t periodNs_;
  std::set<const uint8_t*> filled_;
  bool refills_ = false;
  FrameMetadata metadata_;
};

}  // namespace ispd::cli
