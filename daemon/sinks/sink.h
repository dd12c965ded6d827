#pragma once

#include <functional>

#include "daemon/base/stream_info.h"
#include "daemon/sinks/frame_buffer.h"
#include "isp/base/param.h"
#include "isp/image/output_format.h"

namespace ispd {

/// How the service runs a sink. The defaults suit a file.
struct SinkPolicy {
  /// What happens to a frame that finds the queue full. In real time, Wait becomes DropNewest.
  enum class Overflow { Wait, DropNewest, DropOldest };

  size_t queueDepth = 8;  ///< A quarter of a second of video, for a disk that hesitates.
  Overflow overflow = Overflow::Wait;
  /// After an error it is opened again later. Otherwise it is opened at the start, and an error ends it.
  bool reopens = false;
  /// It keeps the format of its first frame, and a picture that changes is scaled to that.
  bool fixedFormat = true;
  /// When no frame comes, it gets the last one again, or a placeholder that says why.
  bool placeholder = false;
  /// The camera may stay off while nobody watches this sink.
  bool onDemand = false;

  /// For a loopback device or a screen, where only the newest frame matters.
  static SinkPolicy live(bool startsCamera) {
    return {.queueDepth = 1,
            .overflow = Overflow::DropOldest,
            .reopens = true,
            .fixedFormat = false,
            .placeholder = true,
            .onDemand = startsCamera};
  }
};

/// What a sink needs to know of the service that runs it.
struct SinkContext {
  bool mayHoldUpSource = false;  ///< It is the only sink, and the source can wait for it.
  bool camera = false;           ///< The source is a camera, real or simulated.
  std::string name;              ///< The sink's own.
  /// Makes the folder for the instance's sockets, or throws Error.
  std::function<std::string()> makeInstanceFolder;
};

/// Where frames go. Its parameters are set first. Then come negotiate(), open(), write() and finish().
class Sink : public Configurable {
public:
  /// The service calls this before policy() and open(). Its frames cannot be taken again.
  virtual void joinService(const SinkContext& /*context*/) {}
  virtual SinkPolicy policy() const { return {}; }

  /// Chooses the sink's format, and touches nothing outside the process. Throws InputError. The service calls
  /// it again after handleEvents(), when it must return what the open device really takes.
  virtual OutputFormat negotiate(const StreamInfo& stream, const PictureInfo& picture) = 0;

  virtual void open() = 0;
  /// The frame is in the negotiated format. It has the source's timestamp, or 0 if it is a placeholder.
  virtual void write(const FrameView& frame) = 0;
  /// Like write(), but the sink may keep the frame buffer for as long as it shows it.
  virtual void show(const std::shared_ptr<FrameBuffer>& frameBuffer) { write(frameBuffer->view()); }
  /// While open: erases the earlier frames that a reader could still get at. It never throws.
  virtual void forgetPictures() {}
  /// Ends a run that went well.
  virtual void finish() { close(); }
  /// Releases the device, or the file, which only the service's sinks keep without finish(). It never throws,
  /// and the sink need not be open.
  virtual void close() = 0;
  /// From another thread, and for good: makes a write that waits for a reader throw.
  virtual void interrupt() {}

  /// While open: a descriptor that becomes readable when handleEvents() has work, or -1.
  virtual int eventFd() const { return -1; }
  /// Does not block. Also called several times a second without an event.
  virtual void handleEvents() {}
  /// While open: the device's own buffers, in its present format, if frames can be rendered there.
  virtual std::shared_ptr<FrameBufferPool> frameBuffers() const { return nullptr; }

  virtual bool isWatched() const { return true; }
  /// How many frames the device keeps. The service writes as many placeholders when the last reader leaves.
  virtual int framesKept() const { return 0; }
};

}  // namespace ispd
