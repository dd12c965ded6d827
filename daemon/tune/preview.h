#pragma once

#include <array>
#include <vector>

#include "daemon/stream/remote.h"
#include "isp/calibration/capture.h"

namespace ispd::tune {

enum class Look {
  After,
  Split,   ///< Before on the left, and after on the right.
  Motion,  ///< The motion mask in orange, over the picture in grey.
  Raw,     ///< The raw frame, roughly developed, so that places in it are the sensor's.
  Saved,   ///< Like Split, with the saved settings' picture on the left.
};

/// The views that render() needs.
std::vector<View> viewsFor(Look look);

struct PreviewOptions {
  Look look = Look::After;
  Size viewport{1280, 720};
  /// Crops a viewport's worth around `centre` at 1:1, instead of shrinking the whole picture.
  bool zoomed = false;
  std::array<float, 2> centre{0.5f, 0.5f};
  float split = 0.5f;
};

struct Preview {
  FrameCopy picture;  ///< RGB24.
  Size whole;
  calibration::Region region;  ///< The part of the whole that the picture shows.
  bool hasMotion = false;

  // Of the chain's result, at its full resolution.
  std::array<std::array<int, 64>, 3> histogram{};
  float clipped = 0;  ///< The share of pixels with a channel at its top.
  /// The RMS gradient as a percentage of the mean level: in the middle, or in the part that is zoomed on.
  float focus = 0;
};

Preview render(const Snapshot& snapshot, const PreviewOptions& options);

/// The sensor's profile, with the levels that the chain applied.
SensorProfile profileInUse(const Snapshot& snapshot);

}  // namespace ispd::tune
