#include "isp/pipeline/geometry_passes.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class Flip final : public Stage {
public:
  Params params() override {
    return {Param("direction", &direction_, {"horizontal", "vertical", "both"}, "`horizontal` is a mirror.")
                .rebuilds()};
  }

  void plan(Planner& planner) override {
    addRemap(planner, {.size = planner.picture().size(),
                       .mirrorX = direction_ != Direction::Vertical,
                       .mirrorY = direction_ != Direction::Horizontal});
  }

private:
  enum class Direction { Horizontal, Vertical, Both } direction_ = Direction::Horizontal;
};

}  // namespace

std::unique_ptr<Stage> makeFlip() {
  return std::make_unique<Flip>();
}

}  // namespace ispd
