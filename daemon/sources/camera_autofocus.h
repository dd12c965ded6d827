#pragma once

#include "isp/control/focus.h"

namespace ispd {

/// AF that a camera's own software runs, in place of ispd's.
class CameraAutofocus {
public:
  virtual ~CameraAutofocus() = default;

  /// Starts a search too, unless the mode is manual.
  virtual void configure(const FocusSettings& settings) = 0;
  virtual void searchAgain() = 0;
  /// As of the latest frame.
  virtual FocusStatus status() const = 0;
};

}  // namespace ispd
