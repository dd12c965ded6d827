#pragma once

#include <chrono>
#include <vector>

#include "daemon/files/unique_fd.h"
#include "daemon/sinks/drm/frame_buffer.h"
#include "daemon/sinks/drm/screen.h"

namespace ispd::drm {

/// Shows frames on a screen, as large as their shape allows, until it is destroyed.
class Presenter {
public:
  /// Sets the mode and shows black. Throws Error.
  Presenter(Screen screen, Size picture);
  Presenter(const Presenter&) = delete;
  ~Presenter();

  const Screen& screen() const { return screen_; }
  Size picture() const { return picture_; }
  /// What present() takes.
  const FrameFormat& format() const { return layout_.format; }

  /// Finds the cheapest way that the driver accepts to show pictures of this size. Throws Error.
  void arrange(Size picture);
  /// Waits for the flip before, if need be, but not for this one.
  void present(const FrameView& frame);

private:
  struct Layout {
    FrameFormat format;
    const Plane* plane = nullptr;
    std::vector<Handle> reservations;
    std::vector<FrameBuffer> buffers;  ///< The one on the screen, and the one to draw in.
    std::optional<FrameBuffer> backdrop;
  };

  bool tryYuv(Size fitted);
  bool tryLayout(const Plane& plane, const FrameFormat& format, Size buffer, Size onScreen);
  void place(Commit& commit, const Plane& plane, const FrameBuffer& buffer, Size onScreen) const;
  bool waitForFlip();

  Screen screen_;
  Size picture_;
  Layout layout_;
  UniqueFd flipDone_;
  std::chrono::steady_clock::time_point lastFlip_;
};

}  // namespace ispd::drm
