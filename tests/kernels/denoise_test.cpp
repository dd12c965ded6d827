#include <algorithm>
#include <cmath>

#include "tests/kernels/harness.h"
#include "tests/reference/color.h"
#include "tests/reference/raw.h"
#include "tests/reference/spatial.h"
#include "tests/reference/temporal.h"

namespace ispd::test {
namespace {

using namespace reference;

/// The variance at each pixel of white noise, with `sigma` in 8-bit levels.
Planes whiteNoise(const Planes& picture, double sigma) {
  const double variance = std::pow(sigma * kLevel, 2);
  return {picture.main.filled(variance), picture.chroma.filled(variance)};
}

auto nlmModel(double sigma, Nlm settings = {}) {
  return [=](const Planes& in) { return Planes{nlm(in.main, whiteNoise(in, sigma).main, settings)}; };
}

/// Makes the stages see noise that grows with brightness, and gives the models the same.
class ShotNoise {
public:
  void impose(FrameState& frame) {
    frame.noise = NoiseModel({.shot = 2e-3f, .read = 1e-4f}, ColorModel::Yuv);
    const auto knots = frame.noise.of(NoiseModel::Channels::Luma).curve.variance;
    points_.clear();
    for (size_t i = 0; i < knots.size(); ++i)
      points_.insert(points_.end(), {i / (knots.size() - 1.0), knots[i]});
  }

  /// Each 2x2 has the noise of its mean.
  Raster ofLuma(const Raster& luma, Border border) const {
    const Curve curve = tableCurve(points_);
    return luma.like([&](int x, int y, int) {
      double mean = 0;
      for (int i = 0; i < 4; ++i)
        mean += luma.at(x / 2 * 2 + i % 2, y / 2 * 2 + i / 2, 0, border) / 4;
      return curve(mean);
    });
  }

  /// Each 2x2 of chroma has the noise of its top-left pixel's luma.
  Raster ofChroma(const Planes& yuv) const {
    const Curve curve = tableCurve(points_);
    return yuv.chroma.like([&](int x, int y, int) { return curve(yuv.main(x / 2 * 4, y / 2 * 4)); });
  }

private:
  std::vector<double> points_;
};

KERNEL_SUITE(NlmWindows, Target::Cpu, Target::GpuAligned);

TEST_P(NlmWindows, Patch3Search7) {
  expectModel({formatOf("GREY", {}), {"nlm sigma=6"}, "GREY"}, nlmModel(6));
}

TEST_P(NlmWindows, Patch5Search11) {
  expectModel({formatOf("GREY", {}), {"nlm sigma=8 patch=5 search=11"}, "GREY"}, nlmModel(8, {5, 11}));
}

TEST_P(NlmWindows, Patch7Search21) {
  expectModel({formatOf("GREY", {}), {"nlm sigma=8 patch=7 search=21"}, "GREY"}, nlmModel(8, {7, 21}));
}

KERNEL_SUITE(NlmStage, Target::Cpu, Target::Gpu);

TEST_P(NlmStage, TakesItsWidthOutright) {
  const FrameFormat grey = formatOf("GREY", {});
  expectModel({grey, {"nlm sigma=0 h=14 falloff=1000"}, "GREY"},
              nlmModel(0, {.h = 14 * kLevel, .falloff = 1000}));
  expectModel({grey, {"nlm sigma=7 h=4 falloff=1.5"}, "GREY"},
              nlmModel(7, {.h = 4 * kLevel, .falloff = 1.5}));
}

TEST_P(NlmStage, ScalesTheNoiseLevelByItsStrength) {
  const FrameFormat grey = formatOf("GREY", {});
  expectModel({grey, {"nlm sigma=6 strength=2.5"}, "GREY"}, nlmModel(15));
  expectModel(
      {grey, {"nlm sigma=6 strength=0"}, "GREY"}, [](const Planes& in) { return in; }, kExact);
}

TEST_P(NlmStage, HasEveryBorder) {
  for (const auto& [name, border] : {std::pair{"replicate", Border::Replicate},
                                     {"reflect", Border::Reflect},
                                     {"wrap", Border::Wrap},
                                     {"constant", Border::Constant}}) {
    // A filter this wide gives the border a large weight.
    expectModel(
        {formatOf("GREY", {}), {fmt::format("nlm sigma=60 patch=1 search=5 border={}", name)}, "GREY"},
        nlmModel(60, {.patch = 1, .search = 5, .border = border}));
  }
}

TEST_P(NlmStage, TakesBlackAs16InLimitedRange) {
  const Job job{formatOf("GREY", {9, 7}, {.range = YuvRange::Limited}),
                {"nlm sigma=60 patch=1 search=5 border=constant"},
                "GREY"};
  const Planes black{scene(job.input).main.filled(16 * kLevel)};
  EXPECT_TRUE(agrees(run(job, black), black, kExact));
}

TEST_P(NlmStage, GivesRgbOneWeight) {
  expectModel({formatOf("RGB48", {}), {"nlm sigma=6"}, "RGB48"}, nlmModel(6));
}

TEST_P(NlmStage, FiltersChromaAtItsOwnStrength) {
  expectModel({formatOf("NV12", {}), {"nlm sigma=6 chroma_strength=2"}, "NV12"}, [](const Planes& yuv) {
    return Planes{nlm(yuv.main, whiteNoise(yuv, 6).main, {}),
                  nlm(yuv.chroma, whiteNoise(yuv, 12).chroma, {})};
  });
}

TEST_P(NlmStage, FollowsNoiseThatGrowsWithBrightness) {
  ShotNoise noise;
  expectModel({.input = formatOf("NV12", {}),
               .stages = {"nlm"},
               .output = "NV12",
               .before = [&](FrameState& frame) { noise.impose(frame); }},
              [&](const Planes& yuv) {
                return Planes{nlm(yuv.main, noise.ofLuma(yuv.main, Border::Reflect101), {}),
                              nlm(yuv.chroma, noise.ofChroma(yuv), {})};
              });
}

TEST_P(NlmStage, TakesTheNoiseThatTnrLeft) {
  for (const Size size : awkwardSizes()) {
    const Job job{formatOf("NV12", size), {"tnr motion=none sigma=6", "nlm sigma=6"}, "NV12"};
    const std::vector<Planes> clip = sceneClip(job.input, 3);
    AdaptiveTnr tnr;
    for (const Planes& frame : clip)
      tnr.add(frame, whiteNoise(frame, 6));
    const auto filter = [](const Raster& plane, const Raster& share) {
      const auto variance = [&](int x, int y, int) {
        return share(x, y) * std::lerp(0.4, 1.0, share(x, y)) * std::pow(6 * kLevel, 2);
      };
      return nlm(plane, share.like(variance), {});
    };
    EXPECT_TRUE(agrees(
        run(job, clip).back(),
        {filter(tnr.history.main, tnr.remaining.main), filter(tnr.history.chroma, tnr.remaining.chroma)},
        kBranching));
  }
}

KERNEL_SUITE(Tnr, Target::Cpu, Target::Gpu);

TEST_P(Tnr, ThresholdModeStartsAfreshAfterAGap) {
  for (const Size size : awkwardSizes()) {
    Job job{formatOf("NV12", size), {"tnr motion=none mode=threshold gain=0.2 thr_y=5 thr_uv=9"}, "NV12"};
    job.metadata = {{}, {}, {}, {.afterGap = true}, {}};
    const std::vector<Planes> clip = sceneClip(job.input, 5);
    const std::vector<Planes> results = run(job, clip);
    Planes model;
    for (size_t i = 0; i < clip.size(); ++i) {
      model = i == 0 || i == 3 ? clip[i] : thresholdTnr(clip[i], model, 0.2, 5 * kLevel, 9 * kLevel);
      EXPECT_TRUE(agrees(results[i], model)) << "frame " << i;
    }
  }
}

TEST_P(Tnr, ThresholdModeFollowsAnExposureStep) {
  Job job{formatOf("SRGGB8", {35, 19}),
          {"demosaic", "tnr motion=none mode=threshold gain=0.2 thr_y=30 thr_uv=30"},
          "NV12"};
  job.metadata = {{.exposureMs = 10, .analogueGain = 2}, {.exposureMs = 8, .analogueGain = 1.5f}};
  const std::vector<Planes> clip = sceneClip(job.input, 2);
  const auto yuv = [](const Planes& raw) { return toYuv(demosaic(raw.main, "RGGB"), {}, {2, 2}); };
  EXPECT_TRUE(agrees(run(job, clip)[1], thresholdTnr(yuv(clip[1]), brightened(yuv(clip[0]), 0.6), 0.2,
                                                     30 * kLevel, 30 * kLevel)));
}

TEST_P(Tnr, RescalesAFinishedPictureAsLightAboveItsBlack) {
  Job job{formatOf("NV12", {35, 19}, {.range = YuvRange::Limited}),
          {"tnr motion=none mode=threshold gain=0"},
          "NV12"};
  job.metadata = {{.exposureMs = 10}, {.exposureMs = 20}};
  const Planes shape = scene(job.input);
  const auto grey = [&](double level) {
    return Planes{shape.main.filled(level * kLevel), shape.chroma.filled(kNeutral), shape.sampling};
  };
  // With no share for the new frame, the output is the history: 16 + 50 * 2^(1/2.2).
  EXPECT_TRUE(agrees(run(job, {grey(66), grey(80)})[1], grey(84.5)));
}

TEST_P(Tnr, AdaptiveModeDoubtsItsHistoryAfterAGap) {
  for (const Size size : awkwardSizes()) {
    Job job{formatOf("NV12", size), {"tnr motion=none sigma=5 strength=1.2 frames=4"}, "NV12"};
    job.metadata = {{}, {}, {}, {}, {}, {.afterGap = true}};
    const std::vector<Planes> clip = sceneClip(job.input, 6);
    const std::vector<Planes> results = run(job, clip);
    AdaptiveTnr model{.frames = 4};
    for (size_t i = 0; i < clip.size(); ++i)
      EXPECT_TRUE(agrees(results[i], model.add(clip[i], whiteNoise(clip[i], 6), i == 5), kBranching))
          << "frame " << i;
  }
}

TEST_P(Tnr, AdaptiveModeFollowsAnExposureStepAndShotNoise) {
  ShotNoise noise;
  const Job job{.input = rawFormatOf("GREY", {67, 35}),
                .stages = {"tnr motion=none"},
                .output = "GREY",
                .metadata = {{.exposureMs = 10}, {.exposureMs = 10}, {.exposureMs = 7}},
                .before = [&](FrameState& frame) { noise.impose(frame); }};
  std::vector<Planes> clip = sceneClip(job.input, 3);
  clip[2] = unpack(job.input, pack(job.input, brightened(clip[2], 0.7)));
  const std::vector<Planes> results = run(job, clip);
  AdaptiveTnr model;
  for (size_t i = 0; i < clip.size(); ++i) {
    model.history = brightened(model.history, i == 2 ? 0.7 : 1);
    EXPECT_TRUE(
        agrees(results[i], model.add(clip[i], {noise.ofLuma(clip[i].main, Border::Replicate)}), kBranching))
        << "frame " << i;
  }
}

TEST_P(Tnr, RgbAveragesTheFramesThatAgree) {
  for (const int frames : {2, 4}) {
    for (const Size size : awkwardSizes()) {
      // No sum of whole levels ties with the threshold.
      Job job{formatOf("RGB24", size),
              {fmt::format("tnr_rgb frames={} thr_r=4 thr_g=7 thr_b=10.1", frames)},
              "RGB24"};
      job.metadata = {{}, {}, {}, {}, {}, {.afterGap = true}};
      const std::vector<Planes> clip = sceneClip(job.input, 7);
      const std::vector<Planes> results = run(job, clip);
      std::vector<Raster> window;
      for (size_t i = 0; i < clip.size(); ++i) {
        if (i == 5)
          window.clear();
        window.push_back(clip[i].main);
        if (std::ssize(window) > frames)
          window.erase(window.begin());
        EXPECT_TRUE(agrees(results[i], {tnrRgb(window, 21.1 * kLevel)}, kBranching)) << "frame " << i;
      }
    }
  }
}

}  // namespace
}  // namespace ispd::test
