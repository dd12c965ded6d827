#include <algorithm>
#include <numbers>

#include "isp/image/color.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

/// Mirrors cl_kernels/nlm.cl.
struct NlmParams {
  NoiseCurve noise;
  float sharpness;
  float allowance;
  float falloff;
  float leastRemaining;
  float borderValue;
};

class Nlm final : public Stage {
public:
  Params params() override {
    return {
        {"sigma",
         &sigma_,
         {0, 100},
         "The noise's standard deviation in 8-bit levels, before temporal denoising. 0 with `h` is the "
         "classic filter."},
        {"strength", &strength_, {0, 4}, "Scales the noise level. More is smoother, and 0 does nothing."},
        {"chroma_strength", &chromaStrength_, {0, 4}, "For U and V, on top of `strength`."},
        {"h", &h_, {0.01, 255}, "The filter's width in 8-bit levels. Auto follows the noise and `strength`."},
        Param("patch", &patch_, {1, 9, true}, "The side of the patches that are compared.").rebuilds(),
        Param("search", &search_, {3, 31, true}, "The side of the window that is searched.").rebuilds(),
        {"falloff",
         &falloff_,
         {0.1, 1000},
         "The distance in pixels at which a neighbour's weight falls to 1/e."},
        Param("border", &border_, {"reflect101", "replicate", "reflect", "wrap", "constant"},
              "What lies outside the frame; `constant` is black.")
            .rebuilds()};
  }

  void plan(Planner& planner) override {
    planner.requireDemosaiced();
    if (!sigma_)
      planner.useStatistics();
    Picture& picture = planner.picture();
    black_ = blackOf(picture.model, picture.encoding);
    const Image remaining = std::exchange(picture.remainingNoise, {});
    if (picture.image.chroma)
      planPlane(planner, chroma_, picture.image.chroma, remaining.chroma, {{"luma", picture.image.main}});
    planPlane(planner, main_, picture.image.main, remaining.main, {});
  }

  void prepare(FrameState& frame) override {
    // Roughly what the filter leaves in flat areas.
    constexpr float kVarianceLeft = 0.1f;
    if (sigma_)
      frame.noise.assume(*sigma_);
    preparePlane(frame, main_, 1, black_);
    preparePlane(frame, chroma_, chromaStrength_, kNeutralChroma);
    frame.noise.scaleVariance(std::max(1 - strength_, kVarianceLeft));
  }

private:
  enum class Border { Reflect101, Replicate, Reflect, Wrap, Constant };

  struct Filter {
    NoiseModel::Channels kind = NoiseModel::Channels::Luma;
    int channels = 1;
    NlmParams kernel{};
  };

  void planPlane(Planner& planner, Filter& filter, Plane& plane, const Plane& remaining,
                 std::vector<NamedPlane> reads) const {
    filter = {noiseChannels(plane), plane.layout.channels};
    if (remaining)
      reads.push_back({"remaining", remaining});
    planner.filter(plane, {.kernel = "nlm",
                           .defines = {{"PATCH", patch_},
                                       {"SEARCH", search_},
                                       {"BORDER", static_cast<int>(border_)},
                                       {"CONSTANT_BORDER", border_ == Border::Constant}},
                           .work = {.halo = patch_ / 2 + search_ / 2,
                                    .layers = filter.channels,
                                    .tallBlockValues = 2 * (patch_ + 3) * (patch_ + 3) * filter.channels},
                           .reads = std::move(reads),
                           .params = KernelValue::live(filter.kernel)});
  }

  void preparePlane(const FrameState& frame, Filter& filter, float extraStrength, float borderValue) const {
    // h^2 and the falloff's square at their best on photographs, over the variance and the radius squared.
    constexpr float kWidth = 1.6f;
    constexpr float kReach = 1.2f;
    constexpr float kLog2E = std::numbers::log2e_v<float>;
    const auto radius = static_cast<float>(search_ - 1) / 2;
    const float strength = std::max((h_ ? 1 : strength_) * extraStrength, 1e-3f);

    NlmParams& kernel = filter.kernel;
    kernel = {.noise = frame.noise.of(filter.kind).curve,
              .sharpness = kLog2E / (kWidth * strength * strength * patch_ * patch_ * filter.channels),
              .allowance = 2 * kLog2E / kWidth,
              .falloff = kLog2E / (falloff_ ? *falloff_ * *falloff_ : kReach * radius * radius),
              .leastRemaining = 1e-3f,
              .borderValue = borderValue};
    if (h_) {
      // The kernel takes the width from the noise, so give it noise of that width.
      const float width = *h_ * *h_ * kLevel * kLevel;
      kernel.allowance = 2 * kLog2E * kernel.noise.variance[kernel.noise.variance.size() / 2] / width;
      kernel.noise.variance.fill(width / kWidth);
      kernel.leastRemaining = 1;
    }
  }

  std::optional<float> sigma_;
  float strength_ = 1;
  float chromaStrength_ = 1;
  std::optional<float> h_;
  int patch_ = 3;
  int search_ = 7;
  std::optional<float> falloff_;
  Border border_ = Border::Reflect101;

  float black_ = 0;
  Filter main_;
  Filter chroma_;
};

}  // namespace

std::unique_ptr<Stage> makeNlm() {
  return std::make_unique<Nlm>();
}

}  // namespace ispd
