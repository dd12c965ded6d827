#include "isp/image/color.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class ColorMatrix final : public Stage {
public:
  Params params() override {
    return {{"matrix",
             &matrix_,
             {9, 9},
             {-8, 8},
             "From balanced sensor RGB to linear sRGB, row by row. Auto takes the file's or the sensor's, "
             "or else a mild one that suits most sensors."}};
  }

  void plan(Planner& planner) override {
    planner.requireDemosaiced();
    if (planner.picture().model == ColorModel::Mono)
      throw InputError("a mono picture has no colour to correct; leave the stage out");
    planner.requireLinear();
    planner.addFunction(affineFunction(KernelValue::live(kernel_)));
  }

  void prepare(FrameState& frame) override {
    kernel_.matrix = frame.sensor->colorMatrix(frame.kelvin).value_or(kTypicalSensor);
    for (size_t i = 0; i < matrix_.size(); ++i)
      kernel_.matrix.rows[i / 3][i % 3] = matrix_[i];
    frame.noise.mix(kernel_.matrix);
  }

private:
  std::vector<float> matrix_;
  Affine kernel_;
};

}  // namespace

std::unique_ptr<Stage> makeColorMatrix() {
  return std::make_unique<ColorMatrix>();
}

}  // namespace ispd
