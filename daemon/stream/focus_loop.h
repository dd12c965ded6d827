#pragma once

#include <optional>

#include "daemon/sources/source.h"
#include "isp/control/algorithm.h"

namespace ispd {

/// Takes the `focus` section and AF's requests to the lens of one stream, or the section to the camera's own
/// AF. The state is kept here, so that a new clip does not start a new search. Calls throw Error if the lens
/// does not answer.
class FocusLoop {
public:
  static bool isNeeded(Source& source, const StreamInfo& stream) {
    return stream.lensPosition || source.autofocus();
  }

  /// The lens starts at `position`, if there is one.
  FocusLoop(Source& source, const StreamInfo& stream, std::optional<float> position);

  /// Before each frame. A change of mode or region starts a search.
  void configure(const FocusSettings& settings);
  /// Even in the dark.
  void searchAgain();
  void send(const SensorRequest& request);

  FocusStatus status() const { return own_ ? own_->status() : status_; }
  /// For CameraSettings.
  std::optional<FocusStatus> lensToDrive() const;

private:
  void moveTo(float position);

  Source& source_;
  CameraAutofocus* own_;
  std::optional<float> firstPosition_;
  std::optional<FocusSettings> settings_;
  FocusStatus status_;
};

}  // namespace ispd
