#include <algorithm>

#include "isp/base/pages.h"
#include "isp/image/masked_area.h"
#include "tests/kernels/harness.h"

namespace ispd::test {
namespace {

const Polygons kConcaveMasks = parsePolygons(
    "[[[0.1, 0.1], [0.6, 0.2], [0.3, 0.5], [0.65, 0.9], [0.05, 0.8]], [[0.8, 0], [1, 0], [1, 1]]]");

/// `inside` is given each hidden sample, and whether it is chroma.
Planes changedUnder(const MaskedArea& area, Planes picture,
                    const std::function<double(double, bool)>& inside) {
  for (Raster* plane : {&picture.main, &picture.chroma}) {
    const bool chroma = plane == &picture.chroma;
    const reference::Sampling step = chroma ? picture.sampling : reference::Sampling{};
    plane->forEach([&](int x, int y, int c) {
      if (area.touches(x * step.x, y * step.y, {1, 1}))
        (*plane)(x, y, c) = inside((*plane)(x, y, c), chroma);
    });
  }
  return picture;
}

/// The scene, or the same with its negative under the masks.
std::vector<Bytes> clipWithSecret(const FrameFormat& format, int frames, bool negative) {
  const MaskedArea area(kConcaveMasks, format.size);
  std::vector<Bytes> clip;
  for (const Planes& picture : sceneClip(format, frames))
    clip.push_back(
        pack(format, changedUnder(area, picture, [&](double v, bool) { return negative ? 1 - v : v; })));
  return clip;
}

TEST(Masking, BlanksEveryFormatAndTouchesNothingElse) {
  for (const PixelFormat& pixel : PixelFormat::all()) {
    for (const bool limited : {false, true}) {
      FrameFormat format{.pixel = pixel, .size = {67, 35}, .monoIsRaw = !limited};
      const bool hasRange = limited && !format.isRaw() && pixel.model != ColorModel::Rgb && pixel.isOutput();
      format.encoding.range = hasRange ? YuvRange::Limited : YuvRange::Full;
      format.stride = limited ? pixel.rowBytes(67) + 12 : 0;
      format.shift = limited && pixel.isInWords() ? 16 - pixel.bits : 0;
      const MaskedArea area(kConcaveMasks, format.size);
      const Planes picture = scene(format);
      Bytes bytes = pack(format, picture);
      area.blank(format, bytes);
      const auto black = [&](double, bool chroma) { return (chroma ? 128 : hasRange ? 16 : 0) * kLevel; };
      ASSERT_TRUE(agrees(unpack(format, bytes), changedUnder(area, picture, black), {0.002})) << pixel.name;
    }
  }
}

Pipeline maskedPipeline(const FrameFormat& input, const Stages& stages, const Polygons& masks) {
  Plan plan(input, {}, chainOf(stages), {.masks = masks});
  plan.addOutput({formatOf("NV12", plan.picture().size)});
  return {testDevice(), std::move(plan)};
}

std::vector<Bytes> bytesOf(const std::vector<Outputs>& results) {
  std::vector<Bytes> bytes(results.size());
  std::ranges::transform(results, bytes.begin(), [](const Outputs& outputs) { return outputs.bytes.at(0); });
  return bytes;
}

TEST(Masking, NoOutputChangesWithWhatIsUnderAMask) {
  for (const char* name : {"SGRBG10P", "NV12"}) {
    const FrameFormat format = formatOf(name, {67, 35});
    Pipeline pipeline = maskedPipeline(format, defaultChain(format), kConcaveMasks);
    const auto run = [&](bool negative) {
      return bytesOf(runClip(pipeline, clipWithSecret(format, 8, negative)));
    };
    EXPECT_TRUE(run(false) == run(true)) << name;
    pipeline.setMasks({});
    EXPECT_FALSE(run(false) == run(true)) << name;
  }
}

TEST(Masking, TheAlgorithmsSeeNoBlankedSample) {
  // More than 128 cells would fit across, so they have gaps.
  const FrameFormat format = formatOf("SGRBG10P", {1200, 70});
  ispd::Statistics seen;
  Chain chain = chainOf({"black_level level=20", "demosaic"});
  chain.push_back({"probe", std::make_unique<Probe>([&](FrameState& frame) { seen = *frame.statistics; })});
  Plan plan(format, {}, std::move(chain), {.masks = kConcaveMasks});
  Pipeline pipeline(testDevice(), std::move(plan));
  runClip(pipeline, {pack(format, {Raster::of(1200, 70, 1, [](int, int, int) { return 0.4; })})});
  EXPECT_GT(seen.cells(), 128 * 8 / 3);
  EXPECT_NEAR(seen.percentile(0.0001f), 0.38, 0.01);
  for (const kernel::Zone& zone : seen.totals.zones)
    ASSERT_NEAR(zoneMean(zone, 0)[1], zone.cells > 0 ? 0.4 : 0, 0.001);
}

TEST(Masking, LeavesACamerasBufferAsItIs) {
  const FrameFormat format = formatOf("NV12", {67, 35});
  Pipeline pipeline = maskedPipeline(format, defaultChain(format), kConcaveMasks);
  const Bytes frame = clipWithSecret(format, 1, true).at(0);
  const auto pages = std::make_shared<Pages>(frame.size());
  std::ranges::copy(frame, pages->bytes().begin());
  const std::vector<Bytes> expected = bytesOf(runClip(pipeline, clipWithSecret(format, 1, false)));
  pipeline.submit({}, {pages});
  EXPECT_TRUE(std::ranges::equal(pipeline.receive().frames.at(0).bytes, expected.at(0)));
  EXPECT_TRUE(std::ranges::equal(pages->bytes(), frame));
}

TEST(Masking, LeavesNoColouredFringe) {
  const FrameFormat format = formatOf("SGRBG10P", {67, 35});
  Pipeline pipeline = maskedPipeline(format, defaultChain(format), kConcaveMasks);
  const Bytes dimWall = pack(format, {Raster::of(67, 35, 1, [](int, int, int) { return 0.1; })});
  const Planes picture = runClip(pipeline, {dimWall}).at(0).pictures.at(0);
  EXPECT_GT(picture.main(45, 17), 0.2);
  EXPECT_EQ(picture.main(10, 17), 0);
  EXPECT_TRUE(agrees({picture.chroma}, {picture.chroma.filled(reference::kNeutral)}, {2}));
}

/// Holds frames back, as superres does.
class HoldBack final : public Stage {
public:
  Params params() override { return {}; }
  void plan(Planner& planner) override { planner.lookAhead(2); }
};

TEST(Masking, NeitherHistoryNorHeldFramesOutliveANewMask) {
  const FrameFormat format = formatOf("NV12", {67, 35});
  Chain chain = chainOf({"tnr sigma=40"});
  chain.push_back({"hold", std::make_unique<HoldBack>()});
  Plan plan(format, {}, std::move(chain));
  plan.addOutput({format});
  Pipeline pipeline(testDevice(), std::move(plan));
  const auto run = [&](bool negative) {
    const std::vector<Bytes> clip = clipWithSecret(format, 5, negative);
    pipeline.setMasks({});
    for (const Bytes& frame : clip) {
      std::ranges::copy(frame, pipeline.inputBuffer().begin());
      pipeline.submit({});
      while (pipeline.pending())
        pipeline.receive();
    }
    pipeline.setMasks(kConcaveMasks);
    pipeline.forgetPictures();
    return bytesOf(runClip(pipeline, clip));
  };
  const std::vector<Bytes> after = run(false);
  EXPECT_EQ(after.size(), 5);
  EXPECT_TRUE(after == run(true));
}

}  // namespace
}  // namespace ispd::test
