#pragma once

#include <deque>

#include "isp/control/noise_model.h"
#include "isp/motion/flow.h"

namespace ispd {

/// Motion for a temporal denoiser, from the planner's picture to the denoiser's last result.
///
/// That result is far cleaner than the last frame, and an error that gets into it is found again on the next
/// frame and does not add up. Each level trusts its data only as far as the noise allows, and otherwise keeps
/// the coarser level's motion. What is left must explain more than chance would, or it counts as standing
/// still. Where nothing has changed and nothing was moving, the fine levels are not searched.
class HistoryFlow {
public:
  /// `halvedHistory` has the mean of each 2x2 of `history`.
  Flow plan(Planner& planner, const Plane& history, const Plane& halvedHistory, int finestLevel);
  /// history * scale + offset has this frame's exposure. `level` is an 8-bit level in the picture's values.
  void prepare(const PlaneNoise& noise, float level, float scale, float offset, int64_t framesBefore);

private:
  float leastEigenvalue_ = 1;
  std::deque<kernel::LucasKanadeParams> steps_;
  kernel::FlowGateParams gate_{};
};

}  // namespace ispd
