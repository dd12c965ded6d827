#pragma once

#include "daemon/sinks/drm/card.h"
#include "isp/image/frame.h"

namespace ispd::drm {

/// Memory that a plane can show, black at first. It may be uncached, so it is only ever written.
class FrameBuffer {
public:
  /// For NV12, YUYV and XRGB8888, whose codes are the same in V4L2 and DRM. Throws Error.
  FrameBuffer(const Card& card, const PixelFormat& pixel, Size size);

  uint32_t id() const { return frameBuffer_.id(); }
  Size size() const { return format_.size; }

  /// Copies a frame of the same pixel format into the middle. A YUV frame must fill the buffer.
  void draw(const FrameView& frame);

private:
  void clear();

  FrameFormat format_;
  Handle memory_;
  Handle frameBuffer_;
  std::unique_ptr<Mapping> mapping_;
};

}  // namespace ispd::drm
