#pragma once

#include "isp/motion/measurements.h"
#include "isp/motion/sparse.h"
#include "isp/pipeline/plan.h"

namespace ispd {

/// The end of a chain that measures the motion from each frame to the next, at full resolution, for the
/// host to read. What it gives for a clip's last frame means nothing.
class MotionMeter final : public Stage {
public:
  struct Wanted {
    bool field = false;
    bool tracks = false;
    std::vector<Position> points;  ///< To track; without any, corners are picked.
  };

  explicit MotionMeter(Wanted wanted) : wanted_(std::move(wanted)) {}

  /// The plan owns the meter.
  struct Planned {
    Plan plan;
    const MotionMeter& meter;
  };
  static Planned after(Chain chain, const FrameFormat& input, const SensorProfile& sensor,
                       const MotionSettings& settings, Wanted wanted);

  FlowField field(const Result& result) const;
  std::vector<Track> tracks(const Result& result) const;

  Params params() override { return {}; }
  void plan(Planner& planner) override;

private:
  Wanted wanted_;
  Table points_;
  Readback field_;
  Readback starts_;
  Readback motions_;
  Readback verdicts_;
};

}  // namespace ispd
