// The demosaic estimates the two colours that each pixel lacks. Malvar-He-Cutler corrects a bilinear estimate
// by the curvature of the colour that the pixel has. The directional method interpolates colour differences
// along whichever of four directions they change least in.

#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class Demosaic final : public Stage {
public:
  Params params() override {
    return {Param("method", &method_, {"mhc", "directional"},
                  "Malvar-He-Cutler's 5x5 filters, or the costlier method that follows edges and leaves less "
                  "false colour. The default chain sets `directional`.")
                .rebuilds()};
  }

  void plan(Planner& planner) override {
    Picture& picture = planner.picture();
    if (picture.model != ColorModel::Bayer) {
      if (planner.input().pixel.model == ColorModel::Bayer)
        throw InputError("the picture has been demosaiced already");
      throw InputError(
          "it needs a Bayer mosaic, and the input is {}; leave the stage out, or name the "
          "mosaic's format with --format",
          planner.input().pixel.name);
    }
    planner.convertToRoot();
    planner.clipHighlights();
    const int red = static_cast<int>(picture.order);
    const Plane rgb = planner.addPlane(picture.size(), 3);
    const bool directional = method_ == Method::Directional;
    planner.addPass({.kernel = directional ? "demosaic_directional" : "demosaic",
                     .defines = {{"RED_X", red & 1},
                                 {"RED_Y", red >> 1},
                                 {"ROOTS", picture.color.transfer == ColorState::Transfer::Root}},
                     .work = directional ? Work{.halo = 8, .layers = 3}
                                         : Work{.halo = 2, .layers = 1, .load = Work::Load::LightStencil},
                     .src = picture.image,
                     .dst = {rgb},
                     .params = directional ? KernelValue::live(kernel_) : KernelValue(),
                     .fusesLoad = true});
    picture.model = ColorModel::Rgb;
    picture.image = {rgb};
  }

  void prepare(FrameState& frame) override { kernel_.least_gradient = 0.51f * frame.noise.scale().level; }

private:
  kernel::DemosaicParams kernel_{};
  enum class Method { Mhc, Directional } method_ = Method::Mhc;
};

}  // namespace

std::unique_ptr<Stage> makeDemosaic() {
  return std::make_unique<Demosaic>();
}

}  // namespace ispd
