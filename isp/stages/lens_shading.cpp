#include <algorithm>
#include <cmath>

#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

/// A change in the light, in millionths of a reciprocal kelvin, that is too small to see in the corners.
constexpr float kUnseenMireds = 2;

class LensShading final : public Stage {
public:
  Params params() override {
    return {{"strength",
             &strength_,
             {0, 1},
             "How much of the shading in the sensor's profile to undo. Less leaves the corners darker, and "
             "less noisy."}};
  }

  void plan(Planner& planner) override {
    requireSensorPixels(planner);
    if (planner.sensor().shading.empty())
      return;
    const Picture& picture = planner.picture();
    for (int i = 0; i < 4; ++i)
      colors_[i] = picture.model == ColorModel::Bayer ? colorAt(picture.order, i % 2, i / 2) : 1;
    applied_ = planner.sensor().shading.entries.front().value;
    table_.values.resize(colors_.size() * applied_.gains.size());

    const Size frame = picture.size(), nodes = applied_.nodes;
    const KernelParams kernel{nodes,
                              {frame.width - 1.0f, frame.height - 1.0f},
                              {(nodes.width - 1.0f) / frame.width, (nodes.height - 1.0f) / frame.height}};
    planner.addFunction({"lens_shading", "lens_shading", "LensShadingParams", KernelValue::fixed(kernel),
                         planner.addTable(table_)});
  }

  void prepare(FrameState& frame) override {
    if (table_.values.empty())
      return;
    const ByTemperature<ShadingTable>& tables = frame.sensor->shading;
    const float kelvin =
        std::clamp(frame.kelvin, tables.entries.front().kelvin, tables.entries.back().kelvin);
    if (frame.first() || strength_ != appliedStrength_ ||
        std::abs(1e6f / kelvin - 1e6f / appliedKelvin_) > kUnseenMireds) {
      appliedKelvin_ = kelvin;
      appliedStrength_ = strength_;
      outdated_ = true;
    }
    if (std::exchange(outdated_, false)) {
      blend(tables.at(appliedKelvin_));
      fillTable();
    }
    frame.shading = &applied_;
    frame.noise.balance(meanGains_);
  }

  void takeOver(const Stage& old) override {
    const auto& before = static_cast<const LensShading&>(old);
    appliedKelvin_ = before.appliedKelvin_;
    appliedStrength_ = before.appliedStrength_;
    outdated_ = true;
  }

private:
  struct KernelParams {
    Size nodes;
    std::array<float, 2> last;
    std::array<float, 2> scale;
  };

  void blend(const ByTemperature<ShadingTable>::Blend& tables) {
    float least = 1;
    for (size_t node = 0; node < applied_.gains.size(); ++node) {
      for (size_t c = 0; c < 3; ++c) {
        // A mono sensor's shading is the green one.
        const size_t color = colors_[0] == colors_[1] ? 1 : c;
        const float whole =
            std::lerp(tables.from.gains[node][color], tables.to.gains[node][color], tables.share);
        applied_.gains[node][c] = std::lerp(1.0f, whole, strength_);
        least = std::min(least, applied_.gains[node][c]);
      }
    }
    // A gain under 1 would pull its channel down from saturation, and tint the highlights.
    meanGains_ = {};
    for (Vector3& gains : applied_.gains) {
      for (size_t c = 0; c < 3; ++c) {
        gains[c] /= least;
        meanGains_[c] += gains[c] / applied_.gains.size();
      }
    }
  }

  void fillTable() {
    auto value = table_.values.begin();
    for (const int color : colors_) {
      for (const Vector3& gains : applied_.gains)
        *value++ = gains[color];
    }
    ++table_.version;
  }

  float strength_ = 1;

  std::array<int, 4> colors_{};
  ShadingTable applied_;
  float appliedKelvin_ = kUsualKelvin;
  float appliedStrength_ = 1;
  bool outdated_ = true;
  Vector3 meanGains_{};
  Table table_;
};

}  // namespace

std::unique_ptr<Stage> makeLensShading() {
  return std::make_unique<LensShading>();
}

}  // namespace ispd
