#include <cmath>

#include "tests/kernels/harness.h"
#include "tests/kernels/shot_noise.h"
#include "tests/reference/raw.h"
#include "tests/reference/temporal.h"

namespace ispd::test {
namespace {

using namespace reference;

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
      EXPECT_TRUE(agrees(results[i], model.add(clip[i], AdaptiveTnr::white(6), i == 5), kBranching))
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
    EXPECT_TRUE(agrees(results[i],
                       model.add(clip[i], [&](double brightness) { return noise.varianceAt(brightness); }),
                       kBranching))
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
