#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "isp/base/error.h"
#include "isp/base/text.h"
#include "isp/pipeline/frame_state.h"
#include "isp/pipeline/pipeline.h"
#include "isp/pipeline/planner.h"
#include "tests/reference/raster.h"
#include "tests/support/plans.h"

/// Runs chains through the public interface, and compares what comes out with the models.
namespace ispd::test {

using reference::kLevel;
using reference::Planes;
using reference::Raster;
using Bytes = std::vector<uint8_t>;

/// The best device of the back end that ISPD_TEST_BACKEND names: auto, opencl or cuda.
std::shared_ptr<compute::Device> testDevice();

/// Sizes that end within a quad, a vector and a tile. Oclgrind gets only the small ones.
std::vector<Size> awkwardSizes();

Bytes pack(const FrameFormat& format, const Planes& picture);
Planes unpack(const FrameFormat& format, std::span<const uint8_t> bytes);

/// A picture with no symmetry, from black to clipped white, in which a box moves from frame to frame.
/// `sigma` is its noise in 8-bit levels. The format holds it exactly.
Planes scene(const FrameFormat& format, int frame = 0, double sigma = 6);
std::vector<Planes> sceneClip(const FrameFormat& format, int frames, double sigma = 6);

/// 8-bit grey waves of many lengths and directions, whose origin is at (left, top).
Planes waves(Size size, double left = 0, double top = 0, unsigned seed = 1);

/// Adds white noise, with `sigma` in 8-bit levels.
Raster withNoise(Raster plane, double sigma, unsigned seed);
/// The root of the mean squared difference, in 8-bit levels.
double rmsLevels(const Raster& one, const Raster& other);

struct Tolerance {
  double levels = 1;
  /// The share of samples that may be further off, where a kernel branches on a threshold.
  double outliers = 0;
};
constexpr Tolerance kExact{0.01};
constexpr Tolerance kBranching{1, 0.001};

/// For a strong `nlm`. In half precision its weights are a few percent off, which is worth half a level more.
Tolerance ofNlm(Tolerance inFloats = {});

/// For a Probe to set as the frame's lift, which otherwise follows the noise that is measured.
constexpr float kLift = 0.0625f;

/// What an output that ends at black and white keeps of a model.
Planes saturated(Planes picture);

testing::AssertionResult agrees(const Planes& actual, const Planes& model, Tolerance tolerance = {});

/// A stage that runs a test's own code on each frame's state.
class Probe final : public Stage {
public:
  explicit Probe(std::function<void(FrameState&)> visit) : visit_(std::move(visit)) {}

  Params params() override { return {}; }
  void plan(Planner& planner) override { planner.useStatistics(); }
  void prepare(FrameState& frame) override { visit_(frame); }

private:
  std::function<void(FrameState&)> visit_;
};

/// What comes out for one input frame.
struct Outputs {
  std::vector<Planes> pictures;
  std::vector<Bytes> bytes;
  FrameMetadata metadata;
};

/// Feeds a whole clip and ends it. Frames beyond `metadata` get the default.
std::vector<Outputs> runClip(Pipeline& pipeline, const std::vector<Bytes>& frames,
                             const std::vector<FrameMetadata>& metadata = {});

/// A chain with one output.
struct Job {
  FrameFormat input;
  Stages stages;
  /// After stages, RGB48 and Y16 show values from -1 to 7, so that errors beyond black and white are seen.
  std::string output;
  YuvEncoding encoding = input.encoding;
  bool fuse = true;
  SensorProfile sensor;
  std::vector<FrameMetadata> metadata;
  /// If set, it runs in a Probe after the stages, or before them.
  std::function<void(FrameState&)> after;
  std::function<void(FrameState&)> before;
};

/// Each compiles to kernels of its own. A GPU's kernels differ for rows that are aligned to 16 bytes, and for
/// frames of whole blocks.
enum class Target { Cpu, Gpu, GpuAligned };

/// Runs in its parameter's shape. A real GPU skips the CPU's.
class KernelTest : public testing::TestWithParam<Target> {
protected:
  void SetUp() override;

  static compute::DeviceKind launchAs();
  /// Pads the rows if the target wants them aligned, and the format has no stride of its own.
  static FrameFormat laidOut(FrameFormat format);

  static std::vector<Planes> run(const Job& job, const std::vector<Planes>& clip);
  static Planes run(const Job& job, const Planes& picture);
  static Outputs run(const Job& job, const Bytes& frame);

  /// Checks the job against `model` on the scene, at every awkward size. The job runs first.
  static void expectModel(Job job, const std::function<Planes(const Planes&)>& model,
                          Tolerance tolerance = {});

private:
  static Plan planOf(const Job& job, const FrameFormat& input);
};

std::string targetName(const testing::TestParamInfo<Target>& info);

/// Declares a suite of TEST_Ps. Every target costs a compilation of each kernel, so few suites take all.
#define KERNEL_SUITE(Suite, ...)      \
  class Suite : public KernelTest {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__), targetName)

}  // namespace ispd::test
