#pragma once

#include <libcamera/controls.h>
#include <libcamera/geometry.h>

#include "daemon/sources/camera_autofocus.h"

namespace ispd {

/// The AF of a pipeline handler. Raspberry Pi's run their ISP for its statistics even if the only stream is
/// raw, and use the sensor's phase detection where it has any.
class HandlerAutofocus final : public CameraAutofocus {
public:
  static bool isAmong(const libcamera::ControlInfoMap& controls);

  /// `sensorArea` is what the frames show, and `unsent` goes with the next request.
  HandlerAutofocus(const libcamera::ControlInfoMap& controls, const libcamera::Rectangle& sensorArea,
                   libcamera::ControlList& unsent);

  void configure(const FocusSettings& settings) override;
  void searchAgain() override;
  FocusStatus status() const override { return status_; }
  /// With each frame's metadata.
  void follow(const libcamera::ControlList& metadata);

private:
  libcamera::ControlList& unsent_;
  libcamera::Rectangle sensorArea_;
  float farthestDioptres_;
  float nearestDioptres_;
  FocusSettings::Mode mode_ = FocusSettings::Mode::Manual;
  /// Continuous AF takes no trigger, so a search on demand leaves that mode for a frame.
  bool resumesContinuous_ = false;
  FocusStatus status_;
};

}  // namespace ispd
