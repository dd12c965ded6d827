#include "daemon/cli/bench_feeder.h"

#include <algorithm>
#include <string_view>

namespace ispd::cli {

using Clock = std::chrono::steady_clock;

double Feeder::framesPerSecond(Length length) {
  pipeline_.setTiming(Timing::Off);
  const Clock::time_point start = Clock::now();
  uint64_t frames = 0;
  for (; frames < length.frames || Clock::now() - start < length.time; ++frames) {
    submit();
    while (pipeline_.full())
      pipeline_.receive();
  }
  endClip();
  return double(frames) / Seconds(Clock::now() - start).count();
}

PassTimes Feeder::measure(Length length, Timing timing) {
  PassTimes times;
  oneByOne(length, timing, [&](const Result& result, Seconds onHost) {
    if (timing == Timing::Passes)
      times.add(result.passMs);
    else if (timing == Timing::Off)
      times.add({1000 * onHost.count()});
    else if (result.frameMs)
      times.add({*result.frameMs});
    return timing != Timing::Frame || result.frameMs;
  });
  return times;
}

PassTimes Feeder::measureSettled(Length length, Timing timing) {
  constexpr int kSettlingFrames = 16;
  refills_ = true;
  pipeline_.setTiming(Timing::Off);
  for (int frame = 0; frame < kSettlingFrames; ++frame) {
    submit();
    while (pipeline_.pending())
      pipeline_.receive();
  }
  return measure(length, timing);
}

size_t Feeder::outputHash(uint64_t frames) {
  size_t hash = 0;
  oneByOne({frames}, Timing::Off, [&](const Result& result, Seconds) {
    for (const FrameView& frame : result.frames) {
      const std::string_view bytes(reinterpret_cast<const char*>(frame.bytes.data()), frame.bytes.size());
      hash = 31 * hash + std::hash<std::string_view>{}(bytes);
    }
    return true;
  });
  return hash;
}

void Feeder::oneByOne(Length length, Timing timing, const Visitor& visit) {
  pipeline_.setTiming(timing);
  const Clock::time_point start = Clock::now();
  // A stage that looks ahead gives nothing for its first frames.
  for (uint64_t frames = 0; frames < length.frames || Clock::now() - start < length.time;) {
    const Clock::time_point submitted = Clock::now();
    submit();
    while (pipeline_.pending()) {
      const Result& result = pipeline_.receive();
      frames += visit(result, Clock::now() - submitted) ? 1 : 0;
    }
  }
  endClip();
}

void Feeder::submit() {
  const std::span<uint8_t> buffer = pipeline_.inputBuffer();
  if (refills_)
    std::ranges::copy(input_.frames[metadata_.sequence % input_.frames.size()], buffer.begin());
  else if (filled_.insert(buffer.data()).second)
    std::ranges::copy(input_.frames[filled_.size() % input_.frames.size()], buffer.begin());
  pipeline_.submit(metadata_);
  ++metadata_.sequence;
  metadata_.timestampNs += periodNs_;
}

void Feeder::endClip() {
  pipeline_.endClip();
  while (pipeline_.pending())
    pipeline_.receive();
}

}  // namespace ispd::cli
