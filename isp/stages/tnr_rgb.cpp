// Temporal denoising with no feedback: the mean of the last few frames, as far back as a pixel has not
// changed.

#include <algorithm>

#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class TnrRgb final : public Stage {
public:
  Params params() override {
    return {Param("frames", &frames_, {2, 4}, "How many frames to average.").rebuilds(),
            {"thr_r", &thresholds_[0], {0, 255}, "The change in red between frames that counts as noise."},
            {"thr_g", &thresholds_[1], {0, 255}, "The same for green."},
            {"thr_b", &thresholds_[2], {0, 255}, "The same for blue. Only the sum of the three matters."}};
  }

  void plan(Planner& planner) override {
    planner.convertToRgb();
    Plane& plane = planner.picture().image.main;
    Pass pass{.kernel = "tnr_rgb", .defines = {{"FRAMES", frames_}}, .params = KernelValue::live(kernel_)};
    for (int age = 1; age < frames_; ++age)
      pass.reads.push_back({fmt::format("older{}", age), plane.aged(age)});
    planner.filter(plane, std::move(pass));
    planner.picture().color.averaged = true;
  }

  void prepare(FrameState& frame) override {
    kernel_.threshold = (thresholds_[0] + thresholds_[1] + thresholds_[2]) * frame.noise.scale().level / 3;
    kernel_.frames = frame.first() || frame.metadata.afterGap ? 1 : std::min(kernel_.frames + 1, frames_);
    frame.noise.scaleVariance(1.0f / kernel_.frames);
  }

  void takeOver(const Stage& old) override {
    kernel_.frames = static_cast<const TnrRgb&>(old).kernel_.frames;
  }

private:
  int frames_ = 4;
  Vector3 thresholds_{16, 16, 16};

  kernel::TnrRgbParams kernel_{};
};

}  // namespace

std::unique_ptr<Stage> makeTnrRgb() {
  return std::make_unique<TnrRgb>();
}

}  // namespace ispd
