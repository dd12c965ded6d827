#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <vector>

#include "daemon/base/snapshot.h"

namespace ispd {

enum class View {
  Raw,     ///< As the source gave it, with the privacy masks blanked.
  After,   ///< RGB24, at the end of the chain.
  Before,  ///< RGB24 of the same size, with the least work that makes it viewable.
  Motion,  ///< GREY: white where temporal denoising finds change, and dark where it averages. May be absent.
  Saved,   ///< RGB24 of the same size as After, from the chain without its live changes.
};
/// As the control socket names them.
constexpr std::array<const char*, 5> kViewNames{"raw", "after", "before", "motion", "saved"};

/// While one exists, the camera runs and its views are rendered. It never holds up a frame.
class Watch {
public:
  virtual ~Watch() = default;
  /// Null if no frame came in time. Throws Error if its views cannot be rendered.
  virtual std::shared_ptr<const Snapshot> next(std::chrono::milliseconds timeout) = 0;
  /// The frames that found its queue full.
  virtual uint64_t missed() const = 0;
};

struct WatchOptions {
  std::vector<View> views;
  /// With 1, a frame is copied only while next() waits for one. With more, every frame is, up to so many.
  size_t queue = 1;
  /// Has the chain forget its history at the first frame, so that a replay from there gives the same
  /// pictures.
  bool startClip = false;
};

}  // namespace ispd
