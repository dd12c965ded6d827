// Temporal noise reduction (TNR, or 3DNR). Each frame is blended with the last result, which is first warped
// along the optical flow. In adaptive mode the blend is a Kalman filter for each 2x2: a difference that
// noise cannot explain makes the history less certain, so that what moves leaves no trail.

#include <algorithm>
#include <cmath>

#include "isp/image/color.h"
#include "isp/motion/history_flow.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

/// On a large frame, coarse motion is nearly as good and costs a fraction.
int flowLevel(Size size) {
  constexpr Size kLargestWhole{640, 360};
  constexpr Size kLargestHalved{512, 288};
  int level = 0;
  while (size.area() >> 2 * level > (level == 0 ? kLargestWhole : kLargestHalved).area())
    ++level;
  return level;
}

class Tnr final : public Stage {
public:
  Params params() override {
    return {
        Param("mode", &mode_, {"adaptive", "threshold"},
              "`adaptive` tells noise from change for each 2x2. `threshold` is cheaper, and smears dim "
              "things that move.")
            .rebuilds(),
        Param("motion", &motion_, {"flow", "none"},
              "`flow` makes the history follow what moves, which `none` leaves noisy.")
            .rebuilds(),
        {"sigma",
         &sigma_,
         {0, 100},
         "The noise's standard deviation, in 8-bit levels. Later stages follow it."},
        {"strength",
         &strength_,
         {0, 4},
         "Adaptive: scales the noise level. More is cleaner, and risks trails."},
        {"frames", &frames_, {1, 256}, "Adaptive: about the most frames that a still pixel averages."},
        {"gain", &gain_, {0, 1}, "Threshold: the new frame's share where nothing moves."},
        {"thr_y", &lumaThreshold_, {0, 200}, "Threshold: the luma difference that still counts as noise."},
        {"thr_uv", &chromaThreshold_, {0, 200}, "Threshold: the same for U and V."}};
  }

  void plan(Planner& planner) override {
    planner.convertToRoot();
    planner.convertToYuv();
    if (mode_ == Mode::Adaptive && !sigma_)
      planner.useStatistics();
    Picture& picture = planner.picture();
    black_ = blackOf(picture.model, picture.encoding);
    shading_ = shadedNoise(planner);
    rooted_ = picture.color.transfer == ColorState::Transfer::Root;
    picture.color.averaged = true;
    const Plane result = planner.addPlaneLike(picture.image.main);
    const Plane halved = planner.addHalvedPlane(result, 1);
    // Super-resolution has found the motion already, on a smaller picture.
    if (motion_ == Following::Flow)
      flow_ = picture.motion.toPrevious
                  ? picture.motion.toPrevious
                  : matching_.plan(planner, result.aged(1), halved.aged(1), flowLevel(picture.size()));
    const bool guides = picture.image.chroma && mode_ == Mode::Adaptive;
    picture.remainingNoise = {};
    Pass luma{.dst = {result}};
    // Any flow gets it, so that the search can move to another level and keep its history.
    picture.halvedLuma = guides || flow_ ? halved : Plane{};
    if (picture.halvedLuma)
      luma.writes = {{"halved", halved}};
    planPlane(planner, luma_, picture.image.main, picture.remainingNoise.main, std::move(luma));
    if (picture.image.chroma) {
      Pass chroma{.dst = {planner.addPlaneLike(picture.image.chroma)}};
      if (guides)
        chroma.reads = {{"luma", halved}, {"luma_remaining", picture.remainingNoise.main}};
      planPlane(planner, chroma_, picture.image.chroma, picture.remainingNoise.chroma, std::move(chroma));
    }
  }

  void prepare(FrameState& frame) override {
    if (sigma_)
      frame.noise.assume(*sigma_);
    resolve("sigma",
            std::sqrt(frame.noise.of(NoiseModel::Channels::Luma).midGrey) / frame.noise.scale().level);
    shading_.rise = frame.noiseRise;
    const kernel::HistoryParams history = historyConversion(frame);
    // Motion and chroma take the straight line that fits at mid-grey.
    const float grey = frame.noise.scale().midGrey;
    const float before = std::sqrt(std::max(grey * grey - history.square_offset, 0.25f * grey * grey));
    const float slope = history.scale * before / grey;
    matching_.prepare(frame.noise.of(luma_.channels), frame.noise.scale().level, slope,
                      history.offset + grey - before * before / grey, frame.framesBefore);
    preparePlane(frame, luma_, history, lumaThreshold_);
    preparePlane(frame, chroma_, {flow_.grid, slope, (1 - slope) * kNeutralChroma}, chromaThreshold_);
    if (mode_ == Mode::Threshold)
      frame.noise.scaleVariance(luma_.threshold.gain);
    else
      frame.temporalShare = 1.0f / std::min<int64_t>(frame.framesBefore + 1, frames_);
  }

  void takeOver(const Stage& old) override { last_ = static_cast<const Tnr&>(old).last_; }

private:
  enum class Mode { Adaptive, Threshold };
  enum class Following { Flow, None };

  /// What a frame's values depend on, besides the light.
  struct Encoding {
    float exposure = 1;
    float lift = 0;
  };

  struct Filter {
    NoiseModel::Channels channels = NoiseModel::Channels::Luma;
    kernel::TnrThresholdParams threshold{};
    kernel::TnrAdaptiveParams adaptive{};
  };

  /// `pass` brings its result and the side planes.
  void planPlane(Planner& planner, Filter& filter, Plane& plane, Plane& remaining, Pass pass) const {
    filter.channels = noiseChannels(plane);
    pass.kernel = "tnr_threshold";
    pass.defines = {{"ROOT_LUMA", rooted_ && plane.layout.channels == 1}};
    pass.params = KernelValue::live(filter.threshold);
    if (mode_ == Mode::Adaptive) {
      remaining = planner.addHalvedPlane(plane, 1);
      pass.kernel = "tnr_adaptive";
      pass.work = {.halo = 2, .layers = plane.layout.channels + 1, .load = Work::Load::HeavyLoading};
      pass.reads.push_back({"remaining_before", remaining.aged(1)});
      pass.writes.push_back({"remaining", remaining});
      pass.params = KernelValue::live(filter.adaptive);
    }
    pass.reads.push_back({"history", pass.dst.main.aged(1)});
    if (flow_)
      pass.reads.push_back({"flow", flow_.vectors});
    pass.src.main = std::exchange(plane, pass.dst.main);
    planner.addPass(std::move(pass));
  }

  /// What turns the last frame's luma into this one's, for the same light.
  kernel::HistoryParams historyConversion(const FrameState& frame) {
    const Encoding now{frame.appliedGain * frame.metadata.exposure(), rooted_ ? frame.lift : 0};
    const Encoding before = std::exchange(last_, now);
    if (frame.first())
      return {flow_.grid, 1};
    const float step = now.exposure / before.exposure;
    const float scale = std::pow(step * (1 + before.lift) / (1 + now.lift), frame.transferPower);
    return {flow_.grid, scale, (1 - scale) * black_, (now.lift - step * before.lift) / (1 + now.lift)};
  }

  void preparePlane(const FrameState& frame, Filter& filter, kernel::HistoryParams history,
                    float threshold) const {
    // The difference at which threshold mode takes the new frame whole.
    constexpr float kFullChange = 204;
    const float gain = frame.first() || frame.metadata.afterGap ? 1 : gain_;
    const float level = frame.noise.scale().level;
    filter.threshold = {gain, threshold * level, (1 - gain) / ((kFullChange - threshold) * level), history};

    // So large that the gain rounds to 1, and nothing of an earlier clip shows.
    constexpr float kNoHistory = 1e9f;
    constexpr float kWindow = 6 * 6;
    PlaneNoise noise = frame.noise.of(filter.channels);
    for (float& variance : noise.curve.variance)
      variance *= std::max(strength_ * strength_, 1e-4f);
    // Noise alone passes each of these limits in about one window of forty. Coarse grain varies more.
    filter.adaptive = {.noise = noise.curve,
                       .history = history,
                       .variance_floor = frame.first()             ? kNoHistory
                                         : frame.metadata.afterGap ? 1
                                                                   : 0.0f,
                       .least_gain = 1.0f / frames_,
                       .square_limit = 1 + 0.5f * std::pow(std::min(noise.correlation, 3.0f), 1.5f),
                       .mean_limit = 5 * noise.correlation / kWindow,
                       .mean_emphasis = 3,
                       .misalignment = 0.04f,
                       .shading = shading_};
  }

  Mode mode_ = Mode::Adaptive;
  Following motion_ = Following::Flow;
  std::optional<float> sigma_;
  float strength_ = 1;
  int frames_ = 24;
  float gain_ = 0.25f;
  float lumaThreshold_ = 12;
  float chromaThreshold_ = 12;

  HistoryFlow matching_;
  Flow flow_;
  kernel::ShadedNoise shading_{};
  float black_ = 0;
  bool rooted_ = false;
  Encoding last_;
  Filter luma_;
  Filter chroma_;
};

}  // namespace

std::unique_ptr<Stage> makeTnr() {
  return std::make_unique<Tnr>();
}

}  // namespace ispd
