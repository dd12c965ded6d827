// The colour correction matrix (CCM). A sensor's filters overlap more than sRGB's primaries do, and by how
// much depends on the light, so the profile's matrices are blended for the colour temperature that AWB found.

#include <cmath>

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
    planner.convertToLinear();
    planner.clipHighlights();
    planner.addFunction(affineFunction(KernelValue::live(kernel_)));
    isTrim_ = std::exchange(planner.picture().color.primaries, ColorState::Primaries::Srgb) ==
              ColorState::Primaries::Srgb;
  }

  void prepare(FrameState& frame) override {
    const SensorProfile& sensor =
        frame.sensor->sourceOf(&SensorProfile::PerFrame::colorMatrices, frame.metadata.sensor);
    Matrix3 matrix = sensor.colorMatrix(frame.kelvin).value_or(kTypicalSensor);
    if (isTrim_)
      matrix = {};
    for (size_t i = 0; i < matrix_.size(); ++i)
      matrix.rows[i / 3][i % 3] = matrix_[i];
    std::array<float, 9> numbers{};
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = matrix.rows[i / 3][i % 3];
    resolve("matrix", numbers);
    // From the channels as they are, since the matrix would only add noise to a grey.
    constexpr Vector3 kGrey{0.25f, 0.5f, 0.25f};
    for (size_t i = 0; i < numbers.size() && !isTrim_; ++i)
      matrix.rows[i / 3][i % 3] = std::lerp(numbers[i], kGrey[i % 3], frame.desaturation);
    kernel_ = affineParams({matrix});
    frame.noise.mix(matrix);
  }

private:
  std::vector<float> matrix_;
  /// An earlier stage has applied the sensor's matrix.
  bool isTrim_ = false;
  kernel::AffineParams kernel_{};
};

}  // namespace

std::unique_ptr<Stage> makeColorMatrix() {
  return std::make_unique<ColorMatrix>();
}

}  // namespace ispd
