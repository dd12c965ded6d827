// Global tone mapping: AE's digital gain, a shoulder that rolls highlights off, the transfer curve (gamma),
// an S-curve for contrast, and saturation. From here on the picture is display-referred.

#include <algorithm>
#include <cmath>

#include "isp/image/color.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

constexpr kernel::PowerCurve kSrgb{0.0031308f, 12.92f, 1 / 2.4f, 0.055f};
constexpr kernel::PowerCurve kBt709{0.018f, 4.5f, 0.45f, 0.099f};
constexpr int kTableSteps = kernel::TONE_TABLE_STEPS;

/// Within two levels of sRGB, up to a shoulder that puts white just under the sensor's saturation.
kernel::CameraCurve cameraCurve(float gain) {
  constexpr float kToe = 0.005f;
  constexpr float kPeak = 3.45f;
  constexpr float kKnee = 0.42f;
  constexpr float kSaturation = 0.93f;
  const float white = std::max(1.0f, kSaturation * gain);
  const float unit = 1 / (white * white * (1 + kToe));
  // The shoulder takes up whatever keeps the root at 1 there.
  const float bend = std::sqrt(std::max(1 - (white + kToe) * unit, 0.0f)) / (white - kKnee);
  return {gain / white, kToe * unit, white * unit, bend * white, -bend * kKnee, kPeak};
}

float applied(const kernel::CameraCurve& curve, float light) {
  const float x = std::clamp(light * curve.gain, 0.0f, 1.0f);
  const float excess = std::max(curve.bend * x + curve.bend_start, 0.0f);
  const float root = x / std::sqrt(curve.toe + curve.scale * x + excess * excess);
  return root * (2 * curve.peak - root);
}

class Tone final : public Stage {
public:
  Params params() override {
    return {{"gain", &gain_, {0.01, 256}, "Digital gain. Auto brightens raw data that is under-exposed."},
            {"max_gain", &maxGain_, {1, 256}, "The most that automatic gain applies."},
            Param("curve", &curve_, {"auto", "camera", "srgb", "bt709", "gamma", "table", "linear"},
                  "The transfer curve. `camera` is close to sRGB, with a little more contrast, and "
                  "highlights that roll off where gain would clip them. Auto is `table` if there is one, "
                  "`camera` for raw data, and otherwise `linear`.")
                .rebuilds(),
            {"gamma", &gamma_, {0.2, 5}, "The exponent of the `gamma` curve."},
            Param("table", &points_, {4, 2048}, {0, 1},
                  "The `table` curve as pairs of input and output, with rising inputs.")
                .rebuilds(),
            {"contrast", &contrast_, {0.5, 1.5}, "The slope at mid-grey; black and white stay."},
            {"saturation", &saturation_, {0, 4}, "0 is grey."}};
  }

  void plan(Planner& planner) override {
    planner.convertToRgb();
    if (planner.picture().color.sceneReferred())
      planner.convertToLinear();
    planner.clipHighlights();
    Picture& picture = planner.picture();
    if (picture.model == ColorModel::Mono && picture.encoding.range == YuvRange::Limited) {
      planner.addFunction(affineFunction(
          colorConversion(ColorModel::Mono, picture.encoding, ColorModel::Mono, YuvEncoding{})));
      picture.encoding = {};
    }
    raw_ = picture.color.sceneReferred();
    picture.color.transfer = ColorState::Transfer::Display;
    const Curve automatic = !points_.empty() ? Curve::Table : raw_ ? Curve::Camera : Curve::Linear;
    planned_ = curve_ == Curve::Auto ? automatic : curve_;
    if (raw_ && !gain_)
      planner.useStatistics();

    const auto add = [&](const char* function, int table = -1) {
      planner.addFunction({"tone", function, "ToneParams", KernelValue::live(kernel_), table});
    };
    if (planned_ == Curve::Camera) {
      add("tone_camera");
    } else {
      add("tone_gain");
      if (planned_ == Curve::Table)
        add("tone_table", planner.addTable(fillTable()));
      else if (planned_ != Curve::Linear)
        add("tone_power");
      add("tone_contrast");
    }
    if (picture.model == ColorModel::Rgb)
      add("tone_saturation");
  }

  void configure(ChainSettings& settings) const override {
    if (raw_)
      settings.gain = {gain_, maxGain_, planned_ == Curve::Camera ? kShoulderCeiling : 0.95f};
    else if (!settings.gain)
      settings.gain = {gain_.value_or(1)};
  }

  void prepare(FrameState& frame) override {
    constexpr float kCameraContrast = 0.3f;
    kernel_ = {.gain = raw_ ? frame.digitalGain : gain_.value_or(1),
               .curve = planned_ == Curve::Bt709 ? kBt709 : kSrgb,
               .saturation = saturation_};
    if (planned_ == Curve::Gamma)
      kernel_.curve = {1e-20f, 0, 1 / gamma_, 0};
    float contrast = 2 * (contrast_ - 1);
    float white = 1;
    if (planned_ == Curve::Camera) {
      // A scene that needs its range compressed has contrast to spare.
      contrast += kCameraContrast * (1 - frame.compression);
      kernel_.camera = cameraCurve(kernel_.gain);
      white = 2 * kernel_.camera.peak - 1;
    }
    // At 1 the S-curve is flat at its ends, and beyond it would turn back.
    contrast = std::min(contrast, 1.0f);
    kernel_.contrast[0] = (1 - contrast) / white;
    kernel_.contrast[1] = 3 * contrast / (white * white);
    kernel_.contrast[2] = -2 * contrast / (white * white * white);

    resolve("gain", kernel_.gain);
    frame.appliedGain *= kernel_.gain;
    frame.transferPower *= planned_ == Curve::Linear  ? 1
                           : planned_ == Curve::Gamma ? 1 / gamma_
                                                      : kDisplayPower;
    frame.noise.applyCurve([this](float light) { return evaluate(light); });
    frame.noise.mix(saturationMatrix());
  }

private:
  enum class Curve { Auto, Camera, Srgb, Bt709, Gamma, Table, Linear };

  const Table& fillTable() {
    if (points_.empty() || points_.size() % 2 != 0)
      throw InputError(
          "the table curve needs `table` as pairs of input and output, such as [0, 0, 0.2, 0.5, 1, 1]");
    for (size_t i = 2; i < points_.size(); i += 2) {
      if (points_[i] <= points_[i - 2])
        throw InputError("the table's inputs must rise, but {} follows {}", points_[i], points_[i - 2]);
    }
    for (int step = 0; step <= kTableSteps; ++step)
      table_.values.push_back(lookUp(static_cast<float>(step * step) / (kTableSteps * kTableSteps)));
    return table_;
  }

  float lookUp(float x) const {
    size_t right = 2;
    while (right + 2 < points_.size() && points_[right] < x)
      right += 2;
    const float share = (x - points_[right - 2]) / (points_[right] - points_[right - 2]);
    return std::lerp(points_[right - 1], points_[right + 1], std::clamp(share, 0.0f, 1.0f));
  }

  /// What the kernel makes of a grey.
  float evaluate(float light) const {
    float x = std::clamp(light * kernel_.gain, 0.0f, 1.0f);
    const auto& [toe, slope, power, lift] = kernel_.curve;
    if (planned_ == Curve::Camera)
      x = applied(kernel_.camera, light);
    else if (planned_ == Curve::Table)
      x = lookUp(x);
    else if (planned_ != Curve::Linear)
      x = x < toe ? x * slope : (1 + lift) * std::pow(x, power) - lift;
    return x * (kernel_.contrast[0] + x * (kernel_.contrast[1] + x * kernel_.contrast[2]));
  }

  Matrix3 saturationMatrix() const {
    const Vector3 luma = colorConversion(ColorModel::Rgb, {}, ColorModel::Yuv, {}).matrix.rows[0];
    Matrix3 matrix;
    for (Vector3& row : matrix.rows) {
      for (size_t c = 0; c < 3; ++c)
        row[c] = std::lerp(luma[c], row[c], saturation_);
    }
    return matrix;
  }

  std::optional<float> gain_;
  float maxGain_ = 16;
  Curve curve_ = Curve::Auto;
  float gamma_ = 2.2f;
  std::vector<float> points_;
  float contrast_ = 1;
  float saturation_ = 1;

  bool raw_ = false;
  Curve planned_ = Curve::Linear;
  Table table_;
  kernel::ToneParams kernel_{};
};

}  // namespace

std::unique_ptr<Stage> makeTone() {
  return std::make_unique<Tone>();
}

}  // namespace ispd
