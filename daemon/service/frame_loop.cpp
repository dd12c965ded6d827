#include "daemon/service/frame_loop.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "daemon/service/signals.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class Pacer {
public:
  /// With no rate it never waits.
  explicit Pacer(std::optional<Fraction> fps)
      : period_(fps ? Clock::duration(1s) * fps->denominator / fps->numerator : 0s) {}

  /// Waits until the next frame is due, or a stop is requested.
  void wait() {
    constexpr auto kStopLatency = 50ms;
    while (Clock::now() < due_ && !stopRequested())
      std::this_thread::sleep_until(std::min(due_, Clock::now() + kStopLatency));
    // Time that was lost is not made up with a burst.
    due_ = std::max(due_ + period_, Clock::now());
  }

private:
  Clock::duration period_;
  Clock::time_point due_ = Clock::now();
};

std::optional<FrameMetadata> readUnlessStopped(Source& source, std::span<uint8_t> frame) {
  try {
    return stopRequested() ? std::nullopt : source.read(frame);
  } catch (const Error&) {
    // The signal may have cut the read short, or ended the program that feeds the pipe.
    if (!stopRequested())
      throw;
    return std::nullopt;
  }
}

}  // namespace

uint64_t runFrameLoop(Source& source, Pipeline& pipeline, std::span<const Output> outputs,
                      const LoopOptions& options) {
  const auto deliver = [&] {
    const Result& result = pipeline.receive();
    for (const Output& output : outputs)
      output.sink->write(result.frames.at(output.index));
    if (options.observe)
      options.observe(result);
  };

  Pacer pacer(options.pace);
  uint64_t frames = 0;
  for (; frames != options.frameLimit; ++frames) {
    pacer.wait();
    const std::optional<FrameMetadata> metadata = readUnlessStopped(source, pipeline.inputBuffer());
    if (!metadata)
      break;
    pipeline.submit(*metadata);
    while (options.pace ? pipeline.pending() : pipeline.full())
      deliver();
  }
  pipeline.endClip();
  while (pipeline.pending())
    deliver();
  return frames;
}

}  // namespace ispd
