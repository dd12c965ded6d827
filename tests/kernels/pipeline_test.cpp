#include "isp/base/pages.h"
#include "isp/compute/device.h"
#include "tests/kernels/harness.h"
#include "tests/reference/color.h"
#include "tests/reference/geometry.h"

namespace ispd::test {
namespace {

/// Gives each frame the picture of the one two later.
class Peek final : public Stage {
public:
  explicit Peek(std::vector<int>& framesAfter) : framesAfter_(framesAfter) {}

  Params params() override { return {}; }

  void plan(Planner& planner) override {
    planner.lookAhead(2);
    Plane& plane = planner.picture().image.main;
    const Plane result = planner.addPlaneLike(plane);
    planner.addConversion({plane.aged(-2)}, {result});
    plane = result;
  }

  void prepare(FrameState& frame) override { framesAfter_.push_back(frame.framesAfter); }

private:
  std::vector<int>& framesAfter_;
};

std::vector<Bytes> packed(const FrameFormat& format, const std::vector<Planes>& clip) {
  std::vector<Bytes> frames;
  frames.reserve(clip.size());
  for (const Planes& frame : clip)
    frames.push_back(pack(format, frame));
  return frames;
}

KERNEL_SUITE(Running, Target::Gpu);

TEST_P(Running, GivesEachOutputItsOwnTapAndTail) {
  const FrameFormat format = formatOf("RGB24", {67, 35});
  Plan plan(format, {}, chainOf({"flip", "rotate"}));
  plan.addOutput({formatOf("RGB24", {35, 67})});
  plan.addOutput({formatOf("NV12", format.size)}, Plan::kSourceTap);
  plan.addOutput({formatOf("RGB24", {45, 13}), Fit::Stretch}, "flip", chainOf({"flip direction=vertical"}));
  Pipeline pipeline(testDevice(), std::move(plan), launchAs());

  const std::vector<Planes> clip = sceneClip(format, 5);
  const std::vector<Outputs> results = runClip(pipeline, packed(format, clip));
  ASSERT_EQ(results.size(), clip.size());
  for (size_t i = 0; i < clip.size(); ++i) {
    using namespace reference;
    EXPECT_TRUE(agrees(results[i].pictures[0], rotate(flip(clip[i], true, false), 1), kExact));
    EXPECT_TRUE(agrees(results[i].pictures[1], toYuv(clip[i].main, {}, {2, 2})));
    EXPECT_TRUE(agrees(results[i].pictures[2], saturated(scale(flip(clip[i], true, true), 45, 13, true))));
  }
}

TEST_P(Running, HoldsFramesBackAndFlushesThemClipAfterClip) {
  const FrameFormat format = formatOf("GREY", {35, 11});
  std::vector<int> framesAfter;
  Chain chain;
  chain.push_back({"peek", std::make_unique<Peek>(framesAfter)});
  Plan plan(format, {}, std::move(chain));
  plan.addOutput({formatOf("Y16", format.size)});
  plan.addOutput({formatOf("Y16", format.size)}, Plan::kSourceTap);
  Pipeline pipeline(testDevice(), std::move(plan), launchAs());

  for (const int length : {11, 1, 2, 5}) {
    SCOPED_TRACE(fmt::format("a clip of {}", length));
    const std::vector<Planes> clip = sceneClip(format, length, length);
    std::vector<FrameMetadata> metadata(length);
    for (int i = 0; i < length; ++i)
      metadata[i].sequence = 100 * length + i;
    framesAfter.clear();
    const std::vector<Outputs> results = runClip(pipeline, packed(format, clip), metadata);
    ASSERT_EQ(results.size(), length);
    ASSERT_EQ(framesAfter.size(), length);
    for (int i = 0; i < length; ++i) {
      EXPECT_EQ(results[i].metadata.sequence, metadata[i].sequence);
      EXPECT_EQ(framesAfter[i], std::min(2, length - 1 - i));
      EXPECT_TRUE(agrees(results[i].pictures[1], clip[i], kExact)) << "frame " << i;
      if (i + 2 < length) {
        EXPECT_TRUE(agrees(results[i].pictures[0], clip[i + 2], kExact)) << "frame " << i;
      }
    }
  }
}

TEST_P(Running, GivesTheSameBytesForTheSameClip) {
  const FrameFormat format = formatOf("NV12", {67, 35});
  Plan plan(format, {}, chainOf(defaultChain(format)));
  plan.addOutput({format});
  Pipeline pipeline(testDevice(), std::move(plan), launchAs());
  const std::vector<Bytes> frames = packed(format, sceneClip(format, 5));
  const std::vector<Outputs> first = runClip(pipeline, frames);
  const std::vector<Outputs> second = runClip(pipeline, frames);
  for (size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(first.at(i).bytes, second.at(i).bytes) << "frame " << i;
    EXPECT_NE(first.at(i).bytes[0], frames[i]);
  }
}

/// Runs `frames` through each pipeline in turn, going on to the next at each of `swaps`.
std::vector<Bytes> relay(const std::vector<Pipeline*>& pipelines, const std::vector<Bytes>& frames,
                         std::vector<int> swaps = {}) {
  std::vector<FrameMetadata> metadata(frames.size());
  for (size_t i = 0; i < frames.size(); ++i)
    metadata[i] = {.exposureMs = 10.0f + i % 3};
  std::vector<Bytes> results;
  swaps.push_back(static_cast<int>(frames.size()));
  for (size_t leg = 0; leg < swaps.size(); ++leg) {
    Pipeline& pipeline = *pipelines[leg % pipelines.size()];
    if (leg > 0)
      pipeline.takeOver(*pipelines[(leg - 1) % pipelines.size()]);
    const int from = leg > 0 ? swaps[leg - 1] : 0;
    for (const Outputs& outputs : runClip(pipeline, {frames.begin() + from, frames.begin() + swaps[leg]},
                                          {metadata.begin() + from, metadata.end()}))
      results.push_back(outputs.bytes.back());
  }
  return results;
}

Pipeline pipelineOf(const FrameFormat& input, const Stages& stages, const std::string& tap = {},
                    MotionSettings motion = {}) {
  Plan plan(input, {}, chainOf(stages), {.motion = motion});
  plan.addOutput({formatOf("NV12", input.size)});
  if (!tap.empty())
    plan.addOutput({formatOf("NV12", input.size)}, tap);
  return {testDevice(), std::move(plan)};
}

TEST(TakingOver, ChangesNothingIfTheChainIsTheSame) {
  const Stages raw{"black_level", "white_balance", "demosaic", "tone", "tnr_rgb", "tnr"};
  for (const auto& [name, stages] : {std::pair{"SGRBG10P", raw},
                                     {"SGRBG10P", defaultChain(formatOf("SGRBG10P", {}))},
                                     {"NV12", {"tnr", "nlm"}}}) {
    const FrameFormat format = formatOf(name, {67, 35});
    Pipeline one = pipelineOf(format, stages);
    Pipeline other = pipelineOf(format, stages);
    std::vector<Planes> clip = sceneClip(format, 12);
    // The automatic settings must have something to follow.
    for (size_t i = 0; i < clip.size(); ++i) {
      for (double& sample : clip[i].main.samples)
        sample *= 0.5 - 0.03 * i;
    }
    const std::vector<Bytes> frames = packed(format, clip);
    const std::vector<Bytes> swapped = relay({&one, &other}, frames, {0, 1, 2, 7, 7, 8});
    EXPECT_TRUE(relay({&one}, frames) == swapped) << name;
    EXPECT_TRUE(relay({&other}, frames) == swapped) << name;
  }
}

TEST(TakingOver, KeepsTheHistoryOfStagesThatStay) {
  const FrameFormat format = formatOf("NV12", {67, 35});
  const std::vector<Bytes> frames = packed(format, sceneClip(format, 8));
  Pipeline wide = pipelineOf(format, {"tnr", "nlm"}, "tnr");
  Pipeline narrow = pipelineOf(format, {"tnr", "nlm search=3"}, "tnr");
  EXPECT_TRUE(relay({&wide, &narrow}, frames, {4}) == relay({&wide}, frames));
}

TEST(TakingOver, KeepsTheHistoryWhenMotionGetsFiner) {
  const FrameFormat format = formatOf("NV12", {67, 35});
  const std::vector<Bytes> frames = packed(format, sceneClip(format, 2));
  Pipeline coarse = pipelineOf(format, {"tnr"}, {}, {.finestLevel = 1});
  Pipeline fine = pipelineOf(format, {"tnr"}, {}, {.finestLevel = 0});
  // The first frame makes no use of motion.
  EXPECT_TRUE(relay({&coarse, &fine}, frames, {1}) == relay({&fine}, frames));
}

TEST(TakingOver, KeepsTheHistoryWhenALargeFrameShedsALevel) {
  // It has seven levels, so each step reads a plane of the last frame that the step before did not.
  const FrameFormat format = formatOf("GREY", {512, 512});
  const std::vector<Bytes> frames(2, Bytes(format.byteSize(), 100));
  const Stages stages{"sharpen amount=0", "tnr sigma=8"};
  for (const int level : {1, 2}) {
    Pipeline before = pipelineOf(format, stages, {}, {.finestLevel = level});
    Pipeline after = pipelineOf(format, stages, {}, {.finestLevel = level + 1});
    // The second frame has a tenth more exposure, so a history that goes on brightens it.
    EXPECT_GT(relay({&before, &after}, frames, {1}).back().at(256 * 512 + 256), 100) << level;
  }
}

TEST(TakingOver, GoesOnFollowingMotionWhenALevelIsShed) {
  constexpr int kFrames = 6;
  constexpr int kStep = 8;
  const FrameFormat format = formatOf("GREY", {512, 512});
  const Raster wide = waves({512 + kStep * kFrames, 512}).main;
  Raster clean;
  std::vector<Bytes> frames;
  for (int i = 0; i < kFrames; ++i) {
    clean = Raster::of(512, 512, 1, [&](int x, int y, int) { return wide(x + kStep * i, y); });
    frames.push_back(pack(format, {withNoise(clean, 8, i)}));
  }
  const auto levelsOff = [&](const std::vector<Outputs>& clip) {
    return rmsLevels(clip.back().pictures.at(0).main, clean);
  };
  const Stages stages{"sharpen amount=0", "tnr sigma=8"};
  Pipeline before = pipelineOf(format, stages, {}, {.finestLevel = 2});
  Pipeline after = pipelineOf(format, stages, {}, {.finestLevel = 3});
  const double neverShed = levelsOff(runClip(before, frames));
  runClip(before, {frames.begin(), frames.end() - 1});
  after.takeOver(before);
  const double justShed = levelsOff(runClip(after, {frames.back()}));
  EXPECT_LT(neverShed, 5);
  EXPECT_LT(justShed, 1.1 * neverShed);
}

TEST(TakingOver, StartsNewAndChangedStagesAfresh) {
  const FrameFormat format = formatOf("NV12", {67, 35});
  const std::vector<Bytes> frames = packed(format, sceneClip(format, 8));
  Pipeline after = pipelineOf(format, {"tnr"});
  const std::vector<Bytes> fresh = relay({&after}, {frames.begin() + 3, frames.end()});
  for (const Stages& stages : {Stages{}, Stages{"tnr mode=threshold motion=none"}}) {
    Pipeline before = pipelineOf(format, stages);
    const std::vector<Bytes> swapped = relay({&before, &after}, frames, {3});
    EXPECT_TRUE(std::equal(fresh.begin(), fresh.end(), swapped.begin() + 3)) << join(stages);
  }
}

/// Holds frames back, and changes nothing.
class Wait final : public Stage {
public:
  Params params() override { return {}; }
  void plan(Planner& planner) override { planner.lookAhead(2); }
};

TEST(TakingOver, KeepsTheHistoryBehindAStageThatLooksAhead) {
  const FrameFormat format = formatOf("GREY", {35, 11});
  const auto build = [&] {
    Chain chain = chainOf({"tnr_rgb"});
    chain.insert(chain.begin(), {"wait", std::make_unique<Wait>()});
    Plan plan(format, {}, std::move(chain));
    plan.addOutput({formatOf("Y16", format.size)});
    return Pipeline(testDevice(), std::move(plan));
  };
  Pipeline one = build();
  Pipeline other = build();
  const std::vector<Bytes> frames = packed(format, sceneClip(format, 12));
  const std::vector<Bytes> swapped = relay({&one, &other}, frames, {1, 5, 6});
  EXPECT_TRUE(relay({&one}, frames) == swapped);
}

/// Runs a clip as the service does, with one buffer on each side that is spoilt as soon as it is returned.
std::vector<Bytes> runLent(Pipeline& pipeline, const std::vector<Bytes>& frames, size_t outputBytes,
                           std::string& paths) {
  const ImportedBuffers imports{std::make_shared<Pages>(frames[0].size()),
                                {std::make_shared<Pages>(outputBytes)}};
  std::vector<Bytes> results;
  const auto receive = [&] {
    while (pipeline.pending()) {
      const Result& result = pipeline.receive();
      results.emplace_back(result.frames[0].bytes.begin(), result.frames[0].bytes.end());
      if (results.size() == 1)
        paths = fmt::format("{} {}", nameOf(pipeline.inputPath()), nameOf(result.paths[0]));
    }
  };
  for (const Bytes& frame : frames) {
    std::ranges::copy(frame, imports.input->bytes().begin());
    pipeline.submit({}, imports);
    receive();
    pipeline.releaseImports();
    std::ranges::fill(imports.input->bytes(), 0x55);
  }
  pipeline.endClip();
  receive();
  return results;
}

TEST(Lending, ChangesNoByteOnAnyPath) {
  using compute::Sharing;
  const FrameFormat format = formatOf("GREY", {35, 11});
  FrameFormat output = formatOf("Y16", format.size);
  output.stride = 90;
  output.offset = 200;
  const std::vector<Bytes> frames = packed(format, sceneClip(format, 9));
  const compute::DeviceInfo& info = testDevice()->info();
  for (const Sharing sharing : {Sharing::Auto, Sharing::Always, Sharing::Never}) {
    for (const bool waits : {false, true}) {
      const auto build = [&](std::shared_ptr<compute::Device> device, const FrameFormat& wanted) {
        Chain chain = chainOf(waits ? Stages{"tnr_rgb"} : Stages{});
        if (waits)
          chain.insert(chain.begin(), {"wait", std::make_unique<Wait>()});
        Plan plan(format, {}, std::move(chain));
        plan.addOutput({wanted});
        return Pipeline(std::move(device), std::move(plan));
      };
      Pipeline plain = build(testDevice(), formatOf("Y16", format.size));
      Pipeline borrower = build(compute::openDevice({info.backend, info.name, sharing}), output);
      std::string paths;
      const std::vector<Bytes> results = runLent(borrower, frames, output.byteSize(), paths);
      ASSERT_EQ(results.size(), frames.size());
      for (size_t i = 0; const Outputs& tight : runClip(plain, frames)) {
        Bytes padded(output.byteSize());
        for (size_t y = 0; y < 11; ++y)
          std::copy_n(&tight.bytes[0][70 * y], 70, &padded[200 + 90 * y]);
        EXPECT_EQ(results[i++], padded) << paths;
      }
      RecordProperty(fmt::format("paths_{}_{}", static_cast<int>(sharing), waits), paths);
      if (sharing == Sharing::Never) {
        EXPECT_EQ(paths, "copied copied");
      } else if (info.kind == compute::DeviceKind::Cpu) {
        EXPECT_EQ(paths, waits ? "copied mapped" : "mapped mapped");
      }
    }
  }
}

TEST(MotionMask, IsWhiteWhereThePictureChanges) {
  const FrameFormat format = formatOf("NV12", {67, 35});
  EXPECT_FALSE(Plan(format, {}, chainOf({"tnr mode=threshold", "nlm"})).motionTap());
  Plan plan(format, {}, chainOf({"tnr sigma=2 motion=none", "nlm"}));
  EXPECT_EQ(plan.stage("tone"), nullptr);
  plan.stage("tnr")->set("frames", "5");
  ASSERT_EQ(plan.addMotionMask(), 0);
  Pipeline pipeline(testDevice(), std::move(plan));
  std::vector<Bytes> frames(8, Bytes(format.byteSize(), 60));
  std::fill_n(frames.back().begin(), 10 * format.size.width, 200);
  const Bytes mask = runClip(pipeline, frames).back().bytes.at(0);
  EXPECT_EQ(mask.front(), 255);
  EXPECT_EQ(mask.back(), 255 / 5);
}

}  // namespace
}  // namespace ispd::test
