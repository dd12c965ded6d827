#include <algorithm>
#include <cmath>

#include "tests/kernels/harness.h"
#include "tests/reference/color.h"
#include "tests/reference/geometry.h"
#include "tests/reference/raw.h"
#include "tests/reference/spatial.h"

namespace ispd::test {
namespace {

using namespace reference;

KERNEL_SUITE(RawChain, Target::Cpu, Target::Gpu);

Job rawJob(bool fuse) {
  return {.input = formatOf("SGRBG10P", {}),
          .stages = {"black_level level=60,64,70,66 white=1000", "white_balance gains=1.8,1.4", "demosaic",
                     "color_matrix matrix=1.6,-0.4,-0.2,-0.3,1.5,-0.2,0.1,-0.6,1.5",
                     "tone gain=1.2 curve=srgb contrast=1.1 saturation=1.2"},
          .output = "NV12",
          .encoding = {YuvMatrix::Bt709, YuvRange::Limited},
          .fuse = fuse,
          .before = [](FrameState& frame) { frame.lift = kLift; }};
}

Planes rawModel(const Planes& raw) {
  Raster picture = blackLevel(raw.main, {60 / 1023.0, 64 / 1023.0, 70 / 1023.0, 66 / 1023.0}, 1000 / 1023.0);
  picture = fromRoot(demosaic(toRoot(whiteBalance(picture, {1.8, 1, 1.4}, "GRBG"), kLift), "GRBG"), kLift);
  picture = colorMatrix(picture, {1.6, -0.4, -0.2, -0.3, 1.5, -0.2, 0.1, -0.6, 1.5});
  return toYuv(tone(picture, {1.2, srgb, 1.1, 1.2}), {.bt709 = true, .limited = true}, {2, 2});
}

TEST_P(RawChain, AgreesFused) {
  expectModel(rawJob(true), rawModel);
}

TEST_P(RawChain, AgreesUnfused) {
  expectModel(rawJob(false), rawModel);
}

KERNEL_SUITE(RawStages, Target::Cpu, Target::GpuAligned);

TEST_P(RawStages, DemosaicsEveryOrder) {
  for (const std::string format : {"SRGGB8", "SGRBG12", "SGBRG14P", "SBGGR16"}) {
    expectModel({formatOf(format, {}), {"demosaic"}, "RGB48"},
                [&](const Planes& raw) { return Planes{demosaic(raw.main, format.substr(1, 4))}; });
  }
}

TEST_P(RawStages, TakesLevelsFromTheSensorUnlessTheyAreSet) {
  Job job{.input = rawFormatOf("Y12", {}),
          .stages = {"black_level"},
          .output = "Y16",
          .sensor = {.blackLevel = {{0.05f, 0.1f, 0.15f, 0.2f}}, .whiteLevel = 0.8f}};
  expectModel(job, [](const Planes& raw) {
    return Planes{blackLevel(raw.main, {0.05, 0.1, 0.15, 0.2}, 0.8)};
  });
  job.stages = {"black_level level=273 white=4095"};
  const double black = 273 / 4095.0;
  expectModel(job, [&](const Planes& raw) {
    return Planes{blackLevel(raw.main, {black, black, black, black}, 1)};
  });
}

TEST_P(RawStages, BalancesRgbWithNoGainUnderOne) {
  expectModel({formatOf("SRGGB8", {}), {"demosaic", "white_balance gains=1.5,1.1,0.8"}, "RGB48"},
              [](const Planes& raw) {
                return Planes{whiteBalance(demosaic(raw.main, "RGGB"), {1.5, 1.1, 0.8})};
              });
}

TEST_P(RawStages, KeepsClippedHighlightsWhiteThroughTheDefaultChain) {
  const FrameFormat format = formatOf("SRGGB10", {96, 64});
  // A grey wall as a sensor sees it, and a lamp that saturates every colour.
  const Raster rgb = Raster::of(96, 64, 3, [](int x, int y, int c) {
    return x >= 32 && x < 64 && y >= 16 && y < 48 ? 1
                                                  : 0.0625 + (0.1 + 0.002 * x) * std::array{0.5, 1.0, 0.6}[c];
  });
  const Job job{.input = format,
                .stages = defaultChain(format),
                .output = "RGB24",
                .sensor = {.blackLevel = {{0.0625f, 0.0625f, 0.0625f, 0.0625f}}}};
  const Planes picture = run(job, std::vector<Planes>(2, {mosaicOf(rgb, "RGGB")})).back();

  const Planes lamp = crop(picture, 38, 22, 20, 20);
  EXPECT_TRUE(agrees(lamp, {lamp.main.filled(1)}));
  const Planes wall = crop(picture, 8, 8, 16, 48);
  EXPECT_TRUE(agrees(wall, {wall.main.like([&](int x, int y, int) { return wall.main(x, y, 1); })}, {3}));
}

KERNEL_SUITE(ToneStage, Target::Cpu, Target::Gpu);

TEST_P(ToneStage, FollowsEveryCurve) {
  const std::vector<std::pair<std::string, Tone>> cases{
      {"curve=srgb gain=1", {1, srgb}},
      {"curve=bt709 gain=0.3 contrast=0.6 saturation=0", {0.3, bt709, 0.6, 0}},
      {"curve=gamma gamma=2.6 gain=1.7 contrast=1.5 saturation=2", {1.7, gammaCurve(2.6), 1.5, 2}},
      {"curve=camera gain=1", Tone::camera(1)},
      {"curve=camera gain=3 contrast=1.2 saturation=0.7", Tone::camera(3, 1.2, 0.7)},
      {"table=0.02,0.1,0.2,0.55,0.7,0.6,0.9,0.95",
       {1, tableCurve({0.02, 0.1, 0.2, 0.55, 0.7, 0.6, 0.9, 0.95})}},
      {"gain=1.3 contrast=1.25", {.gain = 1.3, .contrast = 1.25}}};
  for (const auto& test : cases) {
    expectModel({formatOf("RGB48", {}), {"tone " + test.first}, "RGB48"},
                [&](const Planes& rgb) { return Planes{tone(rgb.main, test.second)}; });
  }
}

/// Van Leer's monotonised central limiter.
double limitedSlope(double before, double own, double after) {
  const double in = own - before;
  const double out = after - own;
  return in * out <= 0
             ? 0
             : std::copysign(std::min({2 * std::abs(in), 2 * std::abs(out), std::abs(in + out) / 2}), in);
}

TEST_P(ToneStage, SlopesHalvedChromaSoThatLumaGetsNoSteps) {
  expectModel({formatOf("NV12", {}), {"tone curve=srgb gain=1"}, "NV12"}, [](const Planes& yuv) {
    const Raster sloped = Raster::of(yuv.main.width, yuv.main.height, 2, [&](int x, int y, int c) {
      const auto at = [&](int right, int down) {
        return yuv.chroma.at(x / 2 + right, y / 2 + down, c, Border::Replicate);
      };
      const double across = limitedSlope(at(-1, 0), at(0, 0), at(1, 0));
      const double down = limitedSlope(at(0, -1), at(0, 0), at(0, 1));
      return at(0, 0) + across * (x % 2 - 0.5) / 2 + down * (y % 2 - 0.5) / 2;
    });
    return toYuv(tone(toRgb({yuv.main, sloped}, {}), {1, srgb}), {}, {2, 2});
  });
}

TEST_P(ToneStage, LetsNoColourIntoBlackBesideIt) {
  const Raster rgb =
      Raster::of(33, 7, 3, [](int x, int y, int c) { return x >= 16 && c == (y < 4 ? 0 : 2) ? 1 : 0; });
  const Planes yuv = toYuv(rgb, {}, {2, 2});
  EXPECT_TRUE(agrees(run({formatOf("NV12", {33, 7}), {"tone"}, "NV12"}, yuv), yuv, {1.5}));
}

TEST_P(ToneStage, HasACameraCurveCloseToSrgb) {
  expectModel({formatOf("RGB48", {}), {"tone curve=camera gain=1 contrast=0.85"}, "RGB48"},
              [](const Planes& rgb) {
                return Planes{tone(rgb.main, {1, srgb})};
              },
              {1.7});
}

TEST_P(ToneStage, GivesRawMonoTheCameraCurve) {
  expectModel({rawFormatOf("Y10P", {}), {"tone gain=2"}, "GREY"},
              [](const Planes& raw) { return Planes{tone(raw.main, Tone::camera(2))}; });
}

KERNEL_SUITE(Sharpen, Target::Cpu, Target::Gpu);

TEST_P(Sharpen, AgreesOnRgb) {
  expectModel({formatOf("RGB24", {}), {"sharpen amount=2.5 threshold=3 overshoot=7"}, "RGB24"},
              [](const Planes& rgb) { return Planes{sharpen(rgb.main, 2.5, 3 * kLevel, 7 * kLevel)}; });
}

TEST_P(Sharpen, LeavesChromaAlone) {
  expectModel({formatOf("NV12", {}), {"sharpen amount=1 threshold=0 overshoot=255"}, "NV12"},
              [](const Planes& yuv) {
                return Planes{sharpen(yuv.main, 1, 0, 1), yuv.chroma};
              });
}

TEST_P(Sharpen, PacksTheChromaThatGoesPastIt) {
  const Stages stages{"sharpen amount=1 threshold=0 overshoot=255"};
  const auto sharpened = [](Planes yuv) {
    yuv.main = sharpen(yuv.main, 1, 0, 1);
    return yuv;
  };
  expectModel({formatOf("NV12", {}), stages, "YUYV"}, [&](const Planes& yuv) {
    return withSampling(sharpened(yuv), {2, 1});
  });
  expectModel({formatOf("NV12", {}), stages, "RGB24"},
              [&](const Planes& yuv) { return saturated({toRgb(sharpened(yuv), {})}); });
}

KERNEL_SUITE(Remap, Target::Cpu, Target::Gpu);

using Move = std::function<Planes(const Planes&)>;

const std::vector<std::pair<std::string, Move>> kMoves{
    {"flip direction=horizontal", [](const Planes& in) { return flip(in, true, false); }},
    {"flip direction=vertical", [](const Planes& in) { return flip(in, false, true); }},
    {"flip direction=both", [](const Planes& in) { return flip(in, true, true); }},
    {"rotate angle=90", [](const Planes& in) { return rotate(in, 1); }},
    {"rotate angle=180", [](const Planes& in) { return rotate(in, 2); }},
    {"rotate angle=270", [](const Planes& in) { return rotate(in, 3); }}};

TEST_P(Remap, FlipsAndRotates) {
  for (const char* format : {"RGB24", "NV12"}) {
    for (const auto& [stage, move] : kMoves)
      expectModel({formatOf(format, {}), {stage}, format}, move, kExact);
  }
}

TEST_P(Remap, TurnsChromaThatIsHalvedOneWay) {
  expectModel({formatOf("YUYV", {}), {"rotate"}, "RGB24"},
              [](const Planes& yuv) { return Planes{toRgb(rotate(yuv, 1), {})}; });
}

TEST_P(Remap, Crops) {
  for (const char* name : {"RGB24", "NV12"}) {
    const FrameFormat format = formatOf(name, {67, 35});
    const Planes picture = scene(format);
    EXPECT_TRUE(agrees(run({format, {"crop x=6 y=2 size=41x19"}, name}, picture), crop(picture, 6, 2, 41, 19),
                       kExact));
    EXPECT_TRUE(
        agrees(run({format, {"crop x=10 y=4"}, name}, picture), crop(picture, 10, 4, 57, 31), kExact));
    EXPECT_TRUE(
        agrees(run({format, {"crop size=27x11"}, name}, picture), crop(picture, 20, 12, 27, 11), kExact));
  }
}

TEST_P(Remap, KeepsAMosaicsColours) {
  // The demosaic's filters are symmetric, so moving a mosaic is the same as moving its picture.
  const FrameFormat format = formatOf("SGRBG10P", {38, 21});
  const Planes raw = scene(format);
  const Planes rgb{demosaic(raw.main, "GRBG")};
  for (const auto& [stage, move] : kMoves)
    EXPECT_TRUE(agrees(run({format, {stage, "demosaic"}, "RGB24"}, raw), move(rgb))) << stage;
  EXPECT_TRUE(agrees(run({format, {"crop x=3 y=2", "demosaic"}, "RGB24"}, raw),
                     {demosaic(crop(raw, 3, 2, 35, 19).main, "RGGB")}));
}

KERNEL_SUITE(Scale, Target::Cpu, Target::Gpu);

TEST_P(Scale, EnlargesAndShrinksRgb) {
  for (const bool stretch : {false, true}) {
    expectModel(
        {formatOf("RGB24", {}), {stretch ? "scale size=45x13 fit=stretch" : "scale size=45x13"}, "RGB24"},
        [&](const Planes& rgb) { return scale(rgb, 45, 13, stretch); });
  }
}

TEST_P(Scale, EnlargesAndShrinksYuv) {
  expectModel({formatOf("NV12", {}), {"scale size=21x30"}, "NV12"},
              [](const Planes& yuv) { return scale(yuv, 21, 30, false); });
}

TEST_P(Scale, DoesNotAliasAFineGrating) {
  // At a fifth of the size, stripes 3.3 pixels apart can only be grey.
  for (const bool across : {true, false}) {
    const Raster grating = Raster::of(
        200, 100, 3, [&](int x, int y, int) { return 0.5 + 0.5 * std::sin(1.9 * (across ? x : y)); });
    const Planes small = run({formatOf("RGB24", {200, 100}), {"scale size=40x20"}, "RGB24"}, Planes{grating});
    const Planes middle = crop(small, 2, 2, 36, 16);
    EXPECT_TRUE(agrees(middle, {middle.main.filled(0.5)}, {2}));
  }
}

}  // namespace
}  // namespace ispd::test
