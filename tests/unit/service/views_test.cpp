#include "daemon/outputs/views.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "daemon/config/loader.h"
#include "isp/base/scratch_folder.h"
#include "isp/compute/devices.h"
#include "isp/pipeline/pipeline.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

/// The mean place of a picture's pixels, weighted by how far they are above the usual level.
std::array<double, 2> centroidOf(const FrameView& frame) {
  constexpr int kUsual = 140;
  const auto [width, height] = frame.format->size;
  const size_t step = frame.bytes.size() / frame.format->size.area();
  double sumX = 0, sumY = 0, total = 0;
  for (int i = 0; i < width * height; ++i) {
    const int x = i % width, y = i / width, weight = std::max(frame.bytes[i * step] - kUsual, 0);
    sumX += x * weight;
    sumY += y * weight;
    total += weight;
  }
  return {sumX / total, sumY / total};
}

/// A bright square appears in the last frame, around (29.5, 17.5).
const Result& showSquare(Pipeline& pipeline, const FrameFormat& input) {
  constexpr int kFrames = 6;
  const Result* result = nullptr;
  for (int frame = 1; frame <= kFrames; ++frame) {
    const std::span<uint8_t> bytes = pipeline.inputBuffer();
    std::ranges::fill(bytes, 128);
    for (int y = 14; frame == kFrames && y < 22; ++y)
      std::fill_n(&bytes[y * input.size.width + 26], 8, 230);
    pipeline.submit({});
    if (frame == kFrames)
      pipeline.endClip();
    while (pipeline.pending())
      result = &pipeline.receive();
  }
  return *result;
}

TEST(Views, LineUpWithTheResult) {
  const ScratchFolder folder;
  std::ofstream(folder / "cam.yaml") << "version: 1\nstages:\n"
                                        "- {type: flip, direction: vertical}\n"
                                        "- {type: tnr, sigma: 2, motion: none}\n"
                                        "- {type: nlm, sigma: 2, search: 3, coarse_chroma: false}\n"
                                        "- {type: tone}\n"
                                        "- {type: crop, x: 7, y: 1}\n"
                                        "- {type: dewarp, roll: 20}\n"
                                        "- {type: flip, enabled: false}\n"
                                        "- {type: rotate, angle: 90}\n";
  const FrameFormat input = formatOf("NV12", {96, 64});
  PlannedChain chain = planChain(config::load(folder / "cam.yaml"), input, {});
  Views views;
  for (const View view : {View::After, View::Before, View::Motion})
    views.set(indexOf(view));
  const ViewOutputs outputs = addViews(chain, input, views);
  Pipeline pipeline(compute::openDevice({}), std::move(chain.plan));

  const Result& result = showSquare(pipeline, input);
  const auto frameOf = [&](View view) { return result.frames.at(outputs[indexOf(view)].value_or(-1)); };
  const auto [x, y] = centroidOf(frameOf(View::After));
  for (const View view : {View::Before, View::Motion}) {
    EXPECT_NEAR(centroidOf(frameOf(view))[0], x, 1) << kViewNames[indexOf(view)];
    EXPECT_NEAR(centroidOf(frameOf(view))[1], y, 1) << kViewNames[indexOf(view)];
  }
  EXPECT_EQ(std::ranges::max(frameOf(View::Before).bytes), std::ranges::max(frameOf(View::After).bytes));
}

TEST(Views, CropAndEnlargeRawFramesAsSuperResolutionDoes) {
  config::Config config;
  config.set({"superres.enabled", "true"});
  config.set({"superres.roi", "20x16"});
  const FrameFormat input = formatOf("SRGGB10", {64, 48});
  PlannedChain chain = planChain(config, input, {});
  addViews(chain, input, Views().set(indexOf(View::Before)));
  const std::vector<PassSummary> passes = chain.plan.passes();
  EXPECT_EQ(std::ranges::count(passes, Size{20, 16}, &PassSummary::size), 1);
  EXPECT_EQ(passes.back().size, (Size{40, 32}));
}

TEST(Views, ShowThePartThatSuperResolutionEnlarges) {
  const ScratchFolder folder;
  std::ofstream(folder / "cam.yaml") << "version: 1\nstages:\n"
                                        "- {type: superres, roi: 40x32, roi_x: 20, roi_y: 4}\n"
                                        "- {type: scale, size: 160x128}\n";
  const FrameFormat input = formatOf("NV12", {96, 64});
  PlannedChain chain = planChain(config::load(folder / "cam.yaml"), input, {});
  addViews(chain, input, Views().set(indexOf(View::Before)));
  Pipeline pipeline(compute::openDevice({}), std::move(chain.plan));
  const FrameView& before = showSquare(pipeline, input).frames.at(0);
  EXPECT_EQ(before.format->size, (Size{160, 128}));
  EXPECT_NEAR(centroidOf(before)[0], 4 * (30 - 20) - 0.5, 1);
  EXPECT_NEAR(centroidOf(before)[1], 4 * (18 - 4) - 0.5, 1);
}

}  // namespace
}  // namespace ispd::test
