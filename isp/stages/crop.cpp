#include "isp/base/text.h"
#include "isp/pipeline/geometry_passes.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class Crop final : public Stage {
public:
  Params params() override {
    return {Param("size", &size_, "The part to keep. Auto is all that lies right of `x` and below `y`.")
                .rebuilds(),
            Param("x", &left_, {0, 16383}, "Its left edge. Auto centres it.").rebuilds(),
            Param("y", &top_, {0, 16383}, "Its top edge. Auto centres it.").rebuilds()};
  }

  void plan(Planner& planner) override {
    const Picture& picture = planner.picture();
    const Size whole = picture.size();
    const Size size =
        size_.empty() ? Size{whole.width - left_.value_or(0), whole.height - top_.value_or(0)} : size_;
    const int left = left_.value_or((whole.width - size.width) / 4 * 2);
    const int top = top_.value_or((whole.height - size.height) / 4 * 2);
    const int least = picture.model == ColorModel::Bayer ? 2 : 1;
    if (size.width < least || size.height < least || left < 0 || top < 0 || size.width > whole.width - left ||
        size.height > whole.height - top)
      throw InputError("{} at {},{} does not fit the picture, which is {}", toString(size), left, top,
                       toString(whole));
    const Size grid = picture.image.chroma.layout.subsampling;
    if (left % grid.width != 0 || top % grid.height != 0)
      throw InputError("{},{} would split the pixels that share a chroma sample; use even numbers", left,
                       top);
    if (size != whole)
      addRemap(planner, {size, left, top});
  }

private:
  Size size_;
  std::optional<int> left_;
  std::optional<int> top_;
};

}  // namespace

std::unique_ptr<Stage> makeCrop() {
  return std::make_unique<Crop>();
}

}  // namespace ispd
