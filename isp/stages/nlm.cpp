// Spatial noise reduction by non-local means. Each pixel becomes the mean of those in a window around it,
// weighted by how alike the patches around them are. How alike they must be follows the noise at that
// brightness, and how much of it temporal denoising has left there. Blotches that are wider than the window
// are removed on coarser scales: luma is halved and filtered again, and chroma gets a sparse, wide window.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "isp/image/color.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

/// In chroma's pixels.
constexpr int kCoarseRadius = 12;
constexpr kernel::NoiseFade kNoFade{1, 0, true};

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
        Param("coarse_chroma", &coarse_, "Also removes blotches of colour that are wider than the search.")
            .rebuilds(),
        Param("scales", &scales_, {1, 3},
              "For raw data before `tone`: on how many scales luma is filtered, each half the last. More "
              "removes wider blotches.")
            .rebuilds(),
        {"threshold",
         &threshold_,
         {0, 16},
         "Noise under this many 8-bit levels is left alone, which saves the work. Not with `h`."},
        {"h", &h_, {0.01, 255}, "The filter's width in 8-bit levels. Auto follows the noise and `strength`."},
        Param("patch", &patch_, {1, 9},
              "The side of the patches that are compared. With an even one, each 2x2 shares its weights, "
              "which is much less work.")
            .rebuilds(),
        Param("search", &search_, {3, 31, true}, "The side of the window that is searched.").rebuilds(),
        {"falloff",
         &falloff_,
         {0.1, 1000},
         "The distance in pixels at which a neighbour's weight falls to 1/e."},
        Param("border", &border_, {"reflect101", "replicate", "reflect", "wrap", "constant"},
              "What lies outside the frame; `constant` is black.")
            .rebuilds()};
  }

  std::vector<ParamValue> cheaperSettings() const override {
    std::vector<ParamValue> steps;
    for (const int search : {5, 3}) {
      if (search < search_)
        steps.push_back({"search", std::to_string(search)});
    }
    return steps;
  }

  void plan(Planner& planner) override {
    planner.requireDemosaiced();
    planner.convertToRoot();
    planner.clipHighlights();
    if (!sigma_)
      planner.useStatistics();
    Picture& picture = planner.picture();
    // A developed mosaic has blotches whether or not tnr came before and made it YUV.
    if (coarse_ && planner.input().isRaw() && picture.color.transfer != ColorState::Transfer::Counts)
      planner.convertToYuv();
    picture.color.averaged = true;
    black_ = blackOf(picture.model, picture.encoding);
    const Image remaining = std::exchange(picture.remainingNoise, {});
    shading_ = shadedNoise(planner);
    Plane& luma = picture.image.main;
    Plane& chroma = picture.image.chroma;
    const bool guided = chroma && coarse_;
    // Finished pictures have been denoised or compressed before, and have no coarse noise to speak of.
    const bool rooted = picture.color.transfer == ColorState::Transfer::Root && luma.layout.channels == 1;
    const int scales = rooted && !h_ ? scales_ : 1;
    // With its brightness from before, chroma need not wait for luma's filter.
    const Plane brightness = picture.halvedLuma ? picture.halvedLuma : luma;
    if (chroma)
      planPlane(planner, chroma_, chroma, {.reads = inputs(brightness, remaining.chroma)},
                guided ? cheapWindow() : fullWindow());
    const Plane guide =
        planLuma(planner, luma, remaining.main, 0, scales, chroma ? chroma.layout.subsampling : Size{2, 2});
    picture.halvedLuma = rooted && (guided || scales > 1) ? guide : picture.halvedLuma;
    if (guided) {
      planner.filter(chroma, {.kernel = "nlm_coarse",
                              .work = {.halo = kCoarseRadius, .layers = 3, .load = Work::Load::SparseWindow},
                              .reads = inputs(guide, remaining.chroma),
                              .params = KernelValue::live(coarseKernel_)});
    }
  }

  void prepare(FrameState& frame) override {
    // Roughly what the filter leaves in flat areas.
    constexpr float kVarianceLeft = 0.1f;
    if (sigma_)
      frame.noise.assume(*sigma_);
    resolve("sigma",
            std::sqrt(frame.noise.of(NoiseModel::Channels::Luma).midGrey) / frame.noise.scale().level);
    shading_.rise = frame.noiseRise;
    preparePlane(frame, main_, 1, black_);
    preparePlane(frame, chroma_, chromaStrength_, kNeutralChroma);
    prepareCoarse(frame);
    // About the deviation that the finer scales leave in each halving.
    preparePlane(frame, coarseLuma_[0], 0.45f, black_);
    preparePlane(frame, coarseLuma_[1], 0.25f, black_);
    const kernel::NoiseFade fade = main_.params.fade;
    const float amount = std::clamp(fade.start + fade.slope * frame.temporalShare, 0.0f, 1.0f);
    frame.noise.scaleVariance(std::lerp(1.0f, std::max(1 - strength_, kVarianceLeft), amount));
  }

private:
  enum class Border { Reflect101, Replicate, Reflect, Wrap, Constant };

  struct Filter {
    NoiseModel::Channels kind = NoiseModel::Channels::Luma;
    int channels = 1;
    int patch = 1;
    kernel::NlmParams params{};
  };

  struct Window {
    int patch;
    int search;
  };

  Window fullWindow() const { return {patch_, search_}; }
  /// For a plane of half the size that is only one of two scales. The full window gains it nothing.
  /// The classic filter keeps a weight for each pixel.
  Window cheapWindow() const {
    return {h_ ? patch_ : std::min(roundUp(patch_, 2), 8), std::max(search_ - 2, 3)};
  }

  static std::vector<NamedPlane> inputs(const Plane& luma, const Plane& remaining) {
    std::vector<NamedPlane> planes{{"luma", luma}, {"remaining", remaining}};
    std::erase_if(planes, [](const NamedPlane& named) { return !named.plane; });
    return planes;
  }

  /// `pass` brings the side planes.
  void planPlane(Planner& planner, Filter& filter, Plane& plane, Pass pass, Window window,
                 int halvings = 0) const {
    const auto [patch, search] = window;
    filter = {noiseChannels(plane), plane.layout.channels, patch};
    pass.kernel = "nlm";
    pass.defines = {{"CORRECTION", halvings},
                    {"PATCH", patch},
                    {"SEARCH", search},
                    {"BORDER", static_cast<int>(border_)},
                    {"CONSTANT_BORDER", border_ == Border::Constant}};
    pass.work = {.halo = (patch - 1) / 2 + search / 2,
                 .layers = filter.channels,
                 .tallBlockValues = 2 * (patch + 3) * (patch + 3) * filter.channels,
                 // The sum of more weights would outgrow half precision.
                 .packed = search <= 11};
    pass.params = KernelValue::live(filter.params);
    pass.src.main = plane;
    pass.dst.main = planner.addPlaneLike(plane);
    if (halvings > 0)
      pass.dst.main.at.setEncoding(65535, 32768);
    plane = pass.dst.main;
    planner.addPass(std::move(pass));
  }

  /// Filters `plane`, which has been halved `scale` times, and the scales below it. From the first halving
  /// on, `plane` becomes the correction. Returns the filtered plane at half its size, if that is wanted.
  Plane planLuma(Planner& planner, Plane& plane, const Plane& remaining, int scale, int scales,
                 Size subsampling) {
    const bool coarser = scale + 1 < scales;
    const Size size{divideUp(plane.size().width, subsampling.width),
                    divideUp(plane.size().height, subsampling.height)};
    const Plane guide = planner.addPlane(size, 1, subsampling);
    Pass pass{.reads = inputs({}, remaining)};
    if (coarser || (scale == 0 && planner.picture().image.chroma && coarse_))
      pass.writes = {{"guide", guide}};
    planPlane(planner, scale == 0 ? main_ : coarseLuma_[scale - 1], plane, std::move(pass),
              scale == 0 ? fullWindow() : cheapWindow(), scale);
    if (coarser) {
      Plane correction = guide;
      correction.layout.subsampling = {1, 1};
      planLuma(planner, correction, remaining, scale + 1, scales, subsampling);
      Plane sum = planner.addPlaneLike(plane);
      sum.at = plane.at;
      planner.addConversion({plane}, {sum},
                            {{"correction", "add_correction", "CorrectionParams",
                              KernelValue::fixed(kernel::CorrectionParams{1}), -1, correction}});
      plane = sum;
    }
    return guide;
  }

  /// A filter starts where the noise, at the brightness that has most, would be `threshold` in the finished
  /// picture, and is whole from twice that variance.
  kernel::NoiseFade fadeOf(const FrameState& frame, const PlaneNoise& noise, NoiseModel::Channels kind,
                           float strength) const {
    // What the CCM and local tone mapping have yet to do to it.
    const bool rooted = frame.noise.scale().black > 0;
    const bool colour = kind == NoiseModel::Channels::Chroma || kind == NoiseModel::Channels::HalvedChroma;
    const float gain = rooted ? (colour ? 4 : 1) * std::exp2(frame.mostOpening) : 1;
    const float visible = std::pow(threshold_ * frame.noise.scale().level, 2.0f);
    if (visible == 0)
      return kNoFade;
    const float slope = std::ranges::max(noise.curve.variance) * strength * strength * gain / visible;
    return {-1, slope, slope * frame.temporalShare >= 2};
  }

  void preparePlane(const FrameState& frame, Filter& filter, float extraStrength, float borderValue) const {
    // h^2 and the falloff's square at their best on photographs, over the variance and the radius squared.
    constexpr float kWidth = 1.6f;
    constexpr float kReach = 1.2f;
    constexpr float kLog2E = std::numbers::log2e_v<float>;
    const auto radius = static_cast<float>(search_ - 1) / 2;
    const PlaneNoise noise = frame.noise.of(filter.kind);
    const float strength = std::max((h_ ? 1 : strength_) * extraStrength, 1e-3f);
    // Coarse grain makes some patches look unlike all others by chance, which leaves specks in luma.
    const bool specks = filter.kind == NoiseModel::Channels::Luma && !h_;
    const float grain = specks ? std::pow(std::clamp(noise.correlation, 1.0f, 2.0f), 0.6f) : 1;

    kernel::NlmParams& params = filter.params;
    params = {
        .noise = noise.curve,
        .sharpness = kLog2E / (kWidth * strength * strength * filter.patch * filter.patch * filter.channels),
        .allowance = 2 * kLog2E / kWidth,
        .falloff = kLog2E / (falloff_ ? *falloff_ * *falloff_ : kReach * radius * radius),
        .least_remaining = 1e-3f,
        .border_value = borderValue,
        .grain = grain,
        .fade = fadeOf(frame, noise, filter.kind, strength),
        .shading = h_ ? kernel::ShadedNoise{} : shading_};
    if (h_) {
      // The kernel takes the width from the noise, so give it noise of that width.
      const float width = std::pow(*h_ * frame.noise.scale().level, 2.0f);
      params.allowance = 2 * kLog2E * noise.midGrey / width;
      std::ranges::fill(params.noise.variance, width / kWidth);
      params.least_remaining = 1;
      params.fade = kNoFade;
    }
    // Differences of the usual size come to a quarter. Half precision is finest around 0, so grey goes there.
    const auto [least, most] = std::ranges::minmax(params.noise.variance);
    const float usual = std::max(std::sqrt(least * most), h_ ? noise.midGrey : 0);
    params.scale = std::clamp(0.25f / (strength * std::sqrt(usual)), 0.25f, 8192.0f);
    params.offset = filter.channels == 2 ? -kNeutralChroma * params.scale : 0;
  }

  void prepareCoarse(const FrameState& frame) {
    const PlaneNoise noise = frame.noise.of(chroma_.kind);
    const float strength = std::max(strength_ * chromaStrength_, 1e-3f);
    // Before the CCM, colours differ by about half as much, and the CCM will amplify what blotches are left.
    const bool rooted = frame.noise.scale().black > 0;
    coarseKernel_ = {noise.curve, chroma_.params.fade, shading_, rooted ? 0.5f : 1};
    // The first filter leaves about a thirtieth of this, so noise alone seldom comes near the reach.
    for (float& variance : coarseKernel_.reach.variance)
      variance *= (rooted ? 1.5f : 1) * noise.correlation * strength * strength;
  }

  std::optional<float> sigma_;
  float strength_ = 1;
  float chromaStrength_ = 1;
  bool coarse_ = true;
  int scales_ = 2;
  float threshold_ = 1;
  std::optional<float> h_;
  int patch_ = 3;
  int search_ = 7;
  std::optional<float> falloff_;
  Border border_ = Border::Reflect101;

  float black_ = 0;
  Filter main_;
  Filter chroma_;
  std::array<Filter, 2> coarseLuma_;
  kernel::NlmCoarseParams coarseKernel_{};
  kernel::ShadedNoise shading_{};
};

}  // namespace

std::unique_ptr<Stage> makeNlm() {
  return std::make_unique<Nlm>();
}

}  // namespace ispd
