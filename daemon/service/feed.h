#pragma once

#include <functional>
#include <memory>

#include "daemon/service/clock.h"
#include "daemon/sources/source.h"

namespace ispd {

/// Gets frames from a source in real time. A camera can be closed and opened again; other sources are paced,
/// and only pause.
class Feed {
public:
  using Factory = std::function<std::unique_ptr<Source>()>;

  /// `source` is open, with that stream, or else null for a camera that is not there.
  Feed(Factory factory, std::unique_ptr<Source> source, StreamInfo stream);

  bool isCamera() const { return camera_; }
  bool isOpen() const { return source_ != nullptr; }
  bool ended() const { return ended_; }
  const StreamInfo& stream() const { return stream_; }

  void open();
  void close();

  /// Waits a moment for a frame, and starts the sensor if it is off. Throws Error if the camera has stalled.
  std::optional<FrameMetadata> next(std::span<uint8_t> frame);

private:
  Clock::duration period() const;
  bool waitForCamera();
  bool waitForTurn();

  Factory factory_;
  std::unique_ptr<Source> source_;
  StreamInfo stream_;
  bool camera_;
  bool started_ = false;
  bool ended_ = false;
  Clock::duration patienceLeft_{};
  Clock::time_point due_;
};

}  // namespace ispd
