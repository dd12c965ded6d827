#include "isp/pipeline/geometry_passes.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class Scale final : public Stage {
public:
  Params params() override {
    return {Param("size", &size_, "The new size. Auto keeps it.").rebuilds(),
            Param("fit", &fit_, {"crop", "stretch"}, "What to do when the shape differs.").rebuilds()};
  }

  void plan(Planner& planner) override {
    planner.requireDemosaiced();
    if (size_.empty())
      return;
    validateSize(size_);
    varianceLeft_ = addScaling(planner, size_, fit_);
    planner.picture().color.averaged = true;
  }

  void prepare(FrameState& frame) override { frame.noise.scaleVariance(varianceLeft_); }

private:
  Size size_;
  Fit fit_ = Fit::Crop;

  float varianceLeft_ = 1;
};

}  // namespace

std::unique_ptr<Stage> makeScale() {
  return std::make_unique<Scale>();
}

}  // namespace ispd
