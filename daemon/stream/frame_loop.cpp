#include "daemon/stream/frame_loop.h"

#include <algorithm>

#include "daemon/base/signals.h"

namespace ispd {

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

uint64_t runFrameLoop(Source& source, ClipPipelines& pipelines, std::span<const Output> outputs,
                      std::optional<uint64_t> frameLimit, const std::function<void(const Result&)>& observe) {
  const auto deliver = [&] {
    const Result& result = pipelines.current().receive();
    for (size_t i = 0; i < outputs.size(); ++i)
      outputs[i].sink->write(result.frames.at(i));
    pipelines.observe(result);
    observe(result);
  };
  const auto endClip = [&] {
    pipelines.current().endClip();
    while (pipelines.current().pending())
      deliver();
  };

  uint64_t frames = 0;
  for (; frames != frameLimit; ++frames) {
    const std::span<uint8_t> input = pipelines.current().inputBuffer();
    const std::optional<FrameMetadata> metadata = readUnlessStopped(source, input);
    if (!metadata)
      break;
    if (pipelines.wantsSwitch(input, *metadata)) {
      const std::vector<uint8_t> frame(input.begin(), input.end());
      endClip();
      pipelines.switchOver();
      std::ranges::copy(frame, pipelines.current().inputBuffer().begin());
    }
    pipelines.current().submit(*metadata);
    while (pipelines.current().full())
      deliver();
  }
  endClip();
  return frames;
}

}  // namespace ispd
