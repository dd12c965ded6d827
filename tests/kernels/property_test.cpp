// What must hold for any chain. A failure prints its seed. ISPD_TEST_SEED sets the first seed,
// ISPD_TEST_PLANS how many jobs are planned, ISPD_TEST_RUNS how many are compiled and run, and
// ISPD_TEST_KERNELS how many kernels one of those may have.

#include <set>

#include "isp/base/pages.h"
#include "isp/pipeline/kernel_source.h"
#include "tests/kernels/harness.h"
#include "tests/support/random_job.h"

namespace ispd::test {
namespace {

using Role = BufferSpec::Role;

uint32_t numberFrom(const char* variable, uint32_t otherwise) {
  const char* text = std::getenv(variable);
  return text && *text ? std::stoul(text) : otherwise;
}

uint32_t firstSeed() {
  return numberFrom("ISPD_TEST_SEED", 1);
}

/// Any other exception fails the test.
std::optional<Plan> planIfValid(const RandomJob& job, Size size) {
  try {
    return job.plan(size);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool isWrittenInTime(const Graph& graph, size_t reader, int buffer, int framesBehind) {
  if (const Role role = graph.buffers.at(buffer).role; role == Role::Input || role == Role::Table)
    return framesBehind >= 0;
  for (size_t writer = 0; writer < graph.passes.size(); ++writer) {
    const Pass& pass = graph.passes[writer];
    for (const NamedPlane& output : pass.outputs()) {
      const int age = framesBehind - pass.lag - output.plane.age;
      if (output.plane.buffer == buffer && (age > 0 || (age == 0 && writer < reader)))
        return true;
    }
  }
  return false;
}

void checkOrder(const Graph& graph) {
  for (size_t i = 0; i < graph.passes.size(); ++i) {
    const Pass& pass = graph.passes[i];
    for (const auto& [name, plane, hint] : pass.inputs()) {
      // Motion starts from one pixel that stays as it was cleared.
      const bool isZero = pass.stages.front() == "motion" && plane.size() == Size{1, 1};
      EXPECT_TRUE(isZero || isWrittenInTime(graph, i, plane.buffer, pass.lag + plane.age))
          << pass.kernel << " " << name;
    }
  }
  for (const GraphOutput& output : graph.outputs)
    EXPECT_TRUE(isWrittenInTime(graph, graph.passes.size(), output.buffer, graph.lag()));
}

int64_t endOf(const Plane& plane) {
  const Layout& layout = plane.layout;
  const int64_t samples = int64_t{plane.size().width - 1} * layout.step + 1;
  const int bits = layout.packing == Packing::Word ? roundUp(layout.bits, 16) : layout.bits;
  return plane.at.offset + int64_t{plane.at.channelGap} * (layout.planar ? layout.channels - 1 : 0) +
         int64_t{plane.at.stride} * (plane.size().height - 1) + samples * bits / 8;
}

void checkPlanes(const Graph& graph, const Pass& pass) {
  for (const std::vector<NamedPlane>& planes : {pass.inputs(), pass.outputs()}) {
    for (const auto& [name, plane, hint] : planes) {
      const size_t bytes = graph.buffers.at(plane.buffer).bytes;
      EXPECT_TRUE(plane.size().width > 0 && plane.size().height > 0) << pass.kernel << " " << name;
      EXPECT_LE(endOf(plane), bytes) << pass.kernel << " " << name;
      // Kernels address bytes with an int.
      EXPECT_LE(bytes, size_t{INT32_MAX}) << pass.kernel << " " << name;
    }
  }
}

void checkLaunches(const Pass& pass) {
  using enum compute::DeviceKind;
  // The least that OpenCL promises a GPU, and a small CPU's cache.
  static const std::vector<compute::DeviceInfo> kDevices{
      {.kind = IntegratedGpu, .localMemoryBytes = 32 << 10, .maxGroupItems = 256},
      {.kind = Cpu, .localMemoryBytes = 256 << 10, .maxGroupItems = 4096, .vectorFloats = 4},
      {.kind = Cpu, .localMemoryBytes = 512 << 10, .maxGroupItems = 4096, .vectorFloats = 16}};
  for (const compute::DeviceInfo& device : kDevices) {
    const LaunchConfig config = chooseLaunch(pass.work, device);
    const int blockWidth = !pass.work.items.empty() ? 1 : pass.work.points ? config.lanes : 4 * config.lanes;
    EXPECT_TRUE(fitsLocalMemory(pass.work, config, device))
        << pass.kernel << " in " << device.localMemoryBytes;
    EXPECT_TRUE(!config.tile.empty() && config.tile.width % blockWidth == 0 &&
                config.tile.height % config.blockRows == 0)
        << pass.kernel << " has a tile of " << toString(config.tile);
    EXPECT_LE(config.groupItems, device.kind == Cpu ? 1 : device.maxGroupItems) << pass.kernel;
  }
}

TEST(AnyChain, IsRefusedOrPlannedSoundly) {
  const uint32_t count = numberFrom("ISPD_TEST_PLANS", 3000);
  uint32_t planned = 0;
  std::set<std::string> types;
  for (uint32_t seed = firstSeed(); seed < firstSeed() + count && !HasFailure(); ++seed) {
    const RandomJob job(seed);
    Dice dice(~seed);
    const Size size = dice.size(dice.oneIn(3) ? 16384 : 300);
    SCOPED_TRACE(job.describe(size));
    std::optional<Graph> graph;
    ASSERT_NO_THROW(if (const std::optional<Plan> plan = planIfValid(job, size)) graph = plan->compile());
    if (!graph)
      continue;
    ++planned;
    for (const std::string& line : job.stages())
      types.insert(line.substr(0, line.find(' ')));
    checkOrder(*graph);
    for (const Pass& pass : graph->passes) {
      checkPlanes(*graph, pass);
      checkLaunches(pass);
    }
  }
  if (count >= 1000 && !HasFailure()) {
    EXPECT_GT(planned, count / 3);
    EXPECT_EQ(types.size(), stageTypes().size());
  }
}

/// Runs three frames of noise into pages that were filled with `blank`, and returns what comes out.
std::vector<Bytes> develop(Pipeline& pipeline, const Graph& graph, uint8_t blank) {
  constexpr size_t kFrames = 3;
  std::vector<Bytes> results;
  const auto receive = [&] {
    while (pipeline.pending()) {
      for (const FrameView& frame : pipeline.receive().frames)
        results.emplace_back(frame.bytes.begin(), frame.bytes.begin() + frame.format->byteSize());
    }
  };
  Dice dice(1);
  for (size_t frame = 0; frame < kFrames; ++frame) {
    std::ranges::generate(pipeline.inputBuffer(), [&] { return dice.between(0, 255); });
    ImportedBuffers imports;
    for (const GraphOutput& output : graph.outputs) {
      const auto pages = std::make_shared<Pages>(output.format.byteSize());
      std::ranges::fill(imports.outputs.emplace_back(pages)->withSparePage(), blank);
    }
    pipeline.submit({.sequence = frame}, imports);
    receive();
    pipeline.releaseImports(true);
    for (const std::shared_ptr<Pages>& pages : imports.outputs) {
      const std::span<uint8_t> beyond = pages->withSparePage().subspan(pages->bytes().size());
      EXPECT_EQ(std::ranges::count(beyond, blank), beyond.size()) << "it wrote past the frame";
    }
  }
  pipeline.endClip();
  receive();
  EXPECT_EQ(results.size(), kFrames * graph.outputs.size());
  return results;
}

/// Its kernels at all of these sizes, which take seconds each to compile.
size_t kernelCount(const RandomJob& job, const std::vector<Size>& sizes) {
  const compute::DeviceInfo cpu{.localMemoryBytes = 1 << 20, .maxGroupItems = 1};
  std::set<std::string> sources;
  for (const Size size : sizes) {
    const std::optional<Plan> plan = planIfValid(job, size);
    for (const Pass& pass : plan ? plan->compile().passes : std::vector<Pass>{})
      sources.insert(generateSource(pass, chooseLaunch(pass.work, cpu)).text);
  }
  return sources.size();
}

TEST(AnyChain, RunsAtAnySizeAndRepeatsItself) {
  const uint32_t asked = numberFrom("ISPD_TEST_RUNS", 0);
  const size_t mostKernels = numberFrom("ISPD_TEST_KERNELS", asked ? 16 : 2);
  for (uint32_t seed = firstSeed(), left = asked ? asked : 3; left > 0 && !HasFailure(); ++seed) {
    const RandomJob job(seed);
    Dice dice(~seed);
    const std::vector<Size> sizes{{1, 1}, {2, 2}, {3, 5}, dice.size(40), dice.size(150), dice.size(300)};
    if (const size_t kernels = kernelCount(job, sizes);
        job.stages().empty() || kernels == 0 || kernels > mostKernels)
      continue;
    --left;
    for (const Size size : sizes) {
      std::optional<Plan> plan = planIfValid(job, size);
      if (!plan)
        continue;
      // A crash leaves no trace of its own.
      fmt::print(stderr, "{}\n", job.describe(size));
      const Graph graph = plan->compile();
      Pipeline pipeline(testDevice(), std::move(*plan));
      const std::vector<Bytes> first = develop(pipeline, graph, 0x11);
      EXPECT_TRUE(develop(pipeline, graph, 0xee) == first)
          << "bytes are left unwritten, or depend on the last clip";
    }
  }
}

}  // namespace
}  // namespace ispd::test
