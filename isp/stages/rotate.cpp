#include "isp/pipeline/geometry_passes.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class Rotate final : public Stage {
public:
  Params params() override {
    return {Param("angle", &angle_, {"0", "90", "180", "270"}, "Degrees clockwise.").rebuilds()};
  }

  void plan(Planner& planner) override {
    if (angle_ == Angle::None)
      return;
    addRemap(planner, {.size = planner.picture().size(),
                       .mirrorX = angle_ != Angle::Right,
                       .mirrorY = angle_ != Angle::Left,
                       .transpose = angle_ != Angle::Half});
  }

private:
  enum class Angle { None, Right, Half, Left } angle_ = Angle::Right;
};

}  // namespace

std::unique_ptr<Stage> makeRotate() {
  return std::make_unique<Rotate>();
}

}  // namespace ispd
