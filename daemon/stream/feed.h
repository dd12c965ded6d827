#pragma once

#include <functional>
#include <memory>

#include "daemon/base/clock.h"
#include "daemon/sources/source.h"
#include "daemon/stream/exposure_loop.h"
#include "daemon/stream/focus_loop.h"
#include "daemon/stream/freshness.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

/// Gets frames from a source in real time. A camera can be closed and opened again; other sources are paced,
/// and only pause.
class Feed {
public:
  using Factory = std::function<std::unique_ptr<Source>()>;

  struct Frame : CapturedBuffer {
    /// How long it had lain in the camera's buffers.
    Clock::duration waited{};
  };

  /// `source` is open, with that stream, or else null for a camera that is not there. `exposure` is read for
  /// each frame.
  Feed(Factory factory, std::unique_ptr<Source> source, StreamInfo stream, const ExposureSettings& exposure,
       std::string stateFolder);

  bool isCamera() const { return camera_; }
  bool isOpen() const { return source_ != nullptr; }
  bool ended() const { return ended_; }
  const StreamInfo& stream() const { return stream_; }

  /// Changes a live parameter of a source that is open.
  void set(std::string_view name, std::string_view text) { source_->set(name, text); }
  /// These hold for a camera that is opened later too.
  void setFocus(const FocusSettings& focus) { focus_ = focus; }
  void setNight(bool night) { night_ = night; }
  /// Keeps the sensor at this exposure in place of AE's, until it is given nothing.
  void holdExposure(const std::optional<ExposureRequest>& exposure) { heldExposure_ = exposure; }
  void focusAgain() { focusAgain_ = true; }
  /// Nothing unless the stream has started, and has a focus motor.
  std::optional<FocusStatus> focusStatus() const;
  /// The time between frames at present, which a long exposure stretches.
  Clock::duration period() const;

  void open();
  void close();

  /// Waits a moment for a frame, and starts the sensor if it is off. Throws Error if the camera has stalled.
  /// The camera's pages stay valid until the next call. Without any, the frame is in what `buffer` gave.
  std::optional<Frame> next(const std::function<std::span<uint8_t>()>& buffer);
  /// Lets AE and AF act on a frame.
  void expose(const Result& result);
  CameraSettings cameraSettings() const;

private:
  Clock::duration fullRatePeriod() const;
  Clock::duration longestPeriod() const;
  void followMinFps();
  void followFocus();
  bool waitForCamera();
  bool waitForTurn();
  std::optional<Frame> unlessStale(CapturedBuffer frame);

  Factory factory_;
  std::unique_ptr<Source> source_;
  StreamInfo stream_;
  const ExposureSettings& exposure_;
  std::string stateFolder_;
  std::optional<ExposureLoop> exposureLoop_;
  std::optional<ExposureRequest> heldExposure_;
  FocusSettings focus_;
  std::optional<FocusLoop> focusLoop_;
  std::optional<float> lastLensPosition_;  ///< A camera that is opened again starts there.
  bool focusAgain_ = false;
  bool night_ = false;
  bool sourceIsAtNight_ = false;
  std::optional<float> minFps_;  ///< As the source knows it.
  float slowestMs_ = 0;
  float lastExposureMs_ = 0;
  Freshness freshness_;
  bool skipped_ = false;
  bool camera_;
  bool started_ = false;
  bool ended_ = false;
  Clock::duration patienceLeft_{};
  Clock::time_point due_;
};

}  // namespace ispd
