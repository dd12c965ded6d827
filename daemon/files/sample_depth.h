#pragma once

#include <optional>
#include <span>

#include "isp/image/frame.h"

namespace ispd {

/// The least shift that brings every sample within the format's depth, if the format's own does not.
std::optional<int> shiftThatFits(const FrameFormat& format, std::span<const uint8_t> frame);

/// Warns, once for a stream, of samples above the stated depth. Cheap enough to call for every frame.
class SampleDepthCheck {
public:
  void inspect(const FrameFormat& format, std::span<const uint8_t> frame);

private:
  uint64_t frames_ = 0;
  bool warned_ = false;
};

}  // namespace ispd
