#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "isp/base/pages.h"
#include "isp/image/frame.h"

namespace ispd {

/// Memory of a sink's that the pipeline renders a frame into.
struct FrameBuffer {
  FrameFormat format;
  std::shared_ptr<Pages> pages;
  FrameMetadata metadata;

  FrameView view() const { return {&format, pages->bytes().first(format.byteSize()), metadata}; }
  /// Takes a frame of its format. That is a copy, unless the frame was rendered here. Padding is left alone.
  void assign(const FrameView& frame);
};

/// Frame buffers of one format. Any thread may take one, and has it until the last copy of the pointer goes.
class FrameBufferPool {
public:
  FrameBufferPool(const FrameFormat& format, size_t count);
  FrameBufferPool(const FrameFormat& format, const std::vector<std::shared_ptr<Pages>>& buffers);

  const FrameFormat& format() const { return format_; }
  bool owns(const FrameBuffer& frameBuffer) const;
  /// Null if all are taken.
  std::shared_ptr<FrameBuffer> take();
  /// Erases what each buffer holds, now or when it is given back.
  void wipe();

private:
  struct Member {
    FrameBuffer frameBuffer;
    std::atomic<bool> taken = false;
    std::atomic<bool> used = false;
    std::atomic<bool> stale = false;

    void giveBack();
  };

  void add(std::shared_ptr<Pages> pages);

  FrameFormat format_;
  std::vector<std::shared_ptr<Member>> members_;
};

}  // namespace ispd
