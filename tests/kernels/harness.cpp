#include "tests/kernels/harness.h"

#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "isp/compute/device.h"
#include "isp/image/color.h"
#include "tests/reference/color.h"
#include "tests/reference/memory.h"
#include "tests/reference/raw.h"

namespace ispd::test {
namespace {

compute::Backend wantedBackend() {
  const char* variable = std::getenv("ISPD_TEST_BACKEND");
  const std::string name = variable && *variable ? variable : "auto";
  if (name != "auto" && name != "opencl" && name != "cuda")
    throw InputError("ISPD_TEST_BACKEND is '{}'; use auto, opencl or cuda", name);
  return name == "auto"   ? compute::Backend::Auto
         : name == "cuda" ? compute::Backend::Cuda
                          : compute::Backend::OpenCl;
}

/// PoCL keeps a whole work-group's values on a thread's stack, and a GPU's groups outgrow the usual 8 MB.
void enlargeThreadStacks() {
  constexpr size_t kStackBytes = 128 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

/// Has PoCL build kernels unoptimised, unless the variable is set; see cl_kernels/dialect.h. PoCL reads it
/// once.
void preferQuickBuilds() {
  setenv("POCL_EXTRA_BUILD_FLAGS", "-DQUICK_BUILD -cl-opt-disable", 0);
}

bool onOclgrind() {
  return testDevice()->info().name.starts_with("Oclgrind");
}

reference::Memory memoryOf(const FrameFormat& format) {
  const bool limited = format.encoding.range == YuvRange::Limited && format.pixel.model != ColorModel::Rgb;
  return {format.pixel.name, format.size.width, format.size.height, format.stride, format.shift, limited};
}

double cleanScene(int x, int y, int c, int frame) {
  const int boxX = x % 61 - 4 * frame;
  if (boxX >= 3 && boxX < 14 && y % 29 >= 9 && y % 29 < 17)
    return std::array{0.85, 0.2, 0.4}[c];
  if (x % 53 >= 40 && y % 31 >= 19)
    return x % 53 >= 46 ? 1.1 : 0.01;
  const double stripes = (2 * x + y) % 23 < 4 ? 0.15 : 0;
  // Too dim to show in any one pixel.
  const double glow = y % 29 < 8 && x % 61 > 20 && frame % 4 >= 2 ? 0.03 : 0;
  return 0.4 + 0.25 * std::sin(0.07 * (c + 1) * x + 0.11 * (2 - c) * y + 2 * c) + stripes + glow;
}

/// Squeezes the values from -1 to 7 into an output's range.
class Headroom final : public Stage {
public:
  static constexpr float kLowest = -1;
  static constexpr float kSpan = 8;

  static bool suits(const Job& job) {
    return !job.stages.empty() && (job.output == "RGB48" || job.output == "Y16");
  }

  Params params() override { return {}; }
  void plan(Planner& planner) override {
    constexpr float kScale = 1 / kSpan;
    constexpr float kBlack = -kLowest / kSpan;
    planner.convertToRgb();
    // What an output does first, and could not do once the values are squeezed.
    if (planner.picture().color.transfer == ColorState::Transfer::Root)
      planner.convertToLinear();
    planner.clipHighlights();
    planner.addFunction(affineFunction(
        KernelValue::fixed(Affine{Matrix3::diagonal({kScale, kScale, kScale}), {kBlack, kBlack, kBlack}})));
  }

  static void undo(Planes& picture) {
    for (double& sample : picture.main.samples)
      sample = kLowest + kSpan * sample;
  }
};

testing::AssertionResult planeAgrees(const char* name, const Raster& actual, const Raster& model,
                                     Tolerance tolerance) {
  if (actual.width != model.width || actual.height != model.height || actual.channels != model.channels) {
    return testing::AssertionFailure()
           << fmt::format("{} is {}x{}x{}, and the model's {}x{}x{}", name, actual.width, actual.height,
                          actual.channels, model.width, model.height, model.channels);
  }
  size_t wrong = 0;
  std::string examples;
  actual.forEach([&](int x, int y, int c) {
    const double got = actual(x, y, c) / kLevel;
    const double wanted = model(x, y, c) / kLevel;
    if (!(std::abs(got - wanted) <= tolerance.levels) && ++wrong <= 4)
      examples += fmt::format("\n  {},{} channel {} is {:.2f}, not {:.2f}", x, y, c, got, wanted);
  });
  if (wrong <= tolerance.outliers * actual.samples.size())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("{} samples of the {}x{} {} are off:{}", wrong,
                                                    actual.width, actual.height, name, examples);
}

}  // namespace

std::shared_ptr<compute::Device> testDevice() {
  // Released by GoogleTest, as drivers may be gone by the time that statics are destroyed.
  struct Holder : testing::EmptyTestEventListener {
    void OnTestProgramEnd(const testing::UnitTest&) override { device.reset(); }
    std::shared_ptr<compute::Device> device = compute::openDevice({wantedBackend()});
  };
  static const Holder* const kHolder = [] {
    enlargeThreadStacks();
    preferQuickBuilds();
    auto* holder = new Holder;
    testing::UnitTest::GetInstance()->listeners().Append(holder);
    fmt::print("Device: {}\n", holder->device->info().describe());
    return holder;
  }();
  return kHolder->device;
}

Tolerance ofNlm(Tolerance inFloats) {
  return {inFloats.levels + (testDevice()->info().halfPrecision ? 0.5 : 0), inFloats.outliers};
}

std::vector<Size> awkwardSizes() {
  if (onOclgrind())
    return {{2, 2}, {35, 11}};
  return {{2, 2}, {5, 3}, {67, 35}, {263, 70}};
}

Bytes pack(const FrameFormat& format, const Planes& picture) {
  return reference::pack(memoryOf(format), picture);
}

Planes unpack(const FrameFormat& format, std::span<const uint8_t> bytes) {
  return reference::unpack(memoryOf(format), bytes);
}

Planes scene(const FrameFormat& format, int frame, double sigma) {
  const PixelFormat& pixel = format.pixel;
  Planes picture{Raster::of(format.size.width, format.size.height, pixel.model == ColorModel::Mono ? 1 : 3,
                            [&](int x, int y, int c) { return cleanScene(x, y, c, frame); })};
  if (pixel.model == ColorModel::Bayer)
    picture.main = reference::mosaicOf(picture.main, pixel.name.substr(pixel.name.find('S') + 1, 4));
  if (pixel.model == ColorModel::Yuv)
    picture = reference::toYuv(picture.main, {}, {pixel.subsampling.width, pixel.subsampling.height});

  std::mt19937 random(frame + 1);
  std::normal_distribution<double> noise;
  for (Raster* plane : {&picture.main, &picture.chroma}) {
    for (double& sample : plane->samples)
      sample += sigma * kLevel * noise(random);
  }
  return unpack(format, pack(format, picture));
}

std::vector<Planes> sceneClip(const FrameFormat& format, int frames, double sigma) {
  std::vector<Planes> clip(frames);
  for (int frame = 0; frame < frames; ++frame)
    clip[frame] = scene(format, frame, sigma);
  return clip;
}

Planes waves(Size size, double left, double top, unsigned seed) {
  std::mt19937 random(seed);
  Raster picture = Raster::of(size.width, size.height, 1, [](int, int, int) { return 0.5; });
  for (int i = 0; i < 24; ++i) {
    const double frequency = 0.9 * std::pow(0.86, i);
    const auto angle = static_cast<double>(random());
    const auto phase = static_cast<double>(random() % 628) / 100;
    const double across = frequency * std::cos(angle);
    const double down = frequency * std::sin(angle);
    picture.forEach([&](int x, int y, int) {
      picture(x, y) += 0.035 * std::sin(across * (x - left) + down * (y - top) + phase);
    });
  }
  const FrameFormat grey = formatOf("GREY", size);
  return unpack(grey, pack(grey, {picture}));
}

Raster withNoise(Raster plane, double sigma, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, sigma * kLevel);
  for (double& sample : plane.samples)
    sample += noise(random);
  return plane;
}

double rmsLevels(const Raster& one, const Raster& other) {
  double squares = 0;
  one.forEach([&](int x, int y, int c) { squares += std::pow(one(x, y, c) - other(x, y, c), 2); });
  return std::sqrt(squares / static_cast<double>(one.samples.size())) / kLevel;
}

Planes saturated(Planes picture) {
  for (Raster* plane : {&picture.main, &picture.chroma}) {
    for (double& sample : plane->samples)
      sample = std::clamp(sample, 0.0, 1.0);
  }
  return picture;
}

testing::AssertionResult agrees(const Planes& actual, const Planes& model, Tolerance tolerance) {
  const testing::AssertionResult main = planeAgrees("main plane", actual.main, model.main, tolerance);
  return main ? planeAgrees("chroma", actual.chroma, model.chroma, tolerance) : main;
}

std::vector<Outputs> runClip(Pipeline& pipeline, const std::vector<Bytes>& frames,
                             const std::vector<FrameMetadata>& metadata) {
  std::vector<Outputs> results;
  const auto receive = [&] {
    Outputs& outputs = results.emplace_back();
    for (const FrameView& frame : pipeline.receive().frames) {
      outputs.pictures.push_back(unpack(*frame.format, frame.bytes));
      outputs.bytes.emplace_back(frame.bytes.begin(), frame.bytes.end());
      outputs.metadata = frame.metadata;
    }
  };
  for (size_t i = 0; i < frames.size(); ++i) {
    const std::span<uint8_t> input = pipeline.inputBuffer();
    if (input.size() != frames[i].size())
      throw Error("the pipeline takes {} bytes, and the frame has {}", input.size(), frames[i].size());
    std::copy(frames[i].begin(), frames[i].end(), input.begin());
    pipeline.submit(i < metadata.size() ? metadata[i] : FrameMetadata{});
    if (pipeline.full())
      receive();
  }
  pipeline.endClip();
  while (pipeline.pending())
    receive();
  return results;
}

void KernelTest::SetUp() {
  if (GetParam() == Target::Cpu && testDevice()->info().kind != compute::DeviceKind::Cpu && !onOclgrind())
    GTEST_SKIP() << "a GPU never runs the CPU's launch configuration";
}

compute::DeviceKind KernelTest::launchAs() {
  return GetParam() == Target::Cpu ? compute::DeviceKind::Cpu : compute::DeviceKind::DiscreteGpu;
}

FrameFormat KernelTest::laidOut(FrameFormat format) {
  // Planar chroma has half the stride.
  if (GetParam() == Target::GpuAligned && format.stride == 0)
    format.stride = roundUp(format.pixel.rowBytes(format.size.width), 32);
  return format;
}

Plan KernelTest::planOf(const Job& job, const FrameFormat& input) {
  Chain chain = chainOf(job.stages);
  if (job.before)
    chain.insert(chain.begin(), {"before", std::make_unique<Probe>(job.before)});
  if (job.after)
    chain.push_back({"after", std::make_unique<Probe>(job.after)});
  if (Headroom::suits(job))
    chain.push_back({"headroom", std::make_unique<Headroom>()});
  Plan plan(input, job.sensor, std::move(chain), {job.fuse});
  plan.addOutput({laidOut(formatOf(job.output, plan.picture().size, job.encoding))});
  return plan;
}

std::vector<Planes> KernelTest::run(const Job& job, const std::vector<Planes>& clip) {
  const FrameFormat input = laidOut(job.input);
  std::vector<Bytes> frames(clip.size());
  std::transform(clip.begin(), clip.end(), frames.begin(),
                 [&](const Planes& frame) { return pack(input, frame); });
  Pipeline pipeline(testDevice(), planOf(job, input), launchAs());
  std::vector<Planes> pictures;
  for (Outputs& outputs : runClip(pipeline, frames, job.metadata)) {
    if (Headroom::suits(job))
      Headroom::undo(outputs.pictures[0]);
    pictures.push_back(std::move(outputs.pictures[0]));
  }
  if (pictures.size() != clip.size())
    throw Error("{} frames went in, and {} came out", clip.size(), pictures.size());
  return pictures;
}

Planes KernelTest::run(const Job& job, const Planes& picture) {
  return run(job, std::vector{picture})[0];
}

Outputs KernelTest::run(const Job& job, const Bytes& frame) {
  Pipeline pipeline(testDevice(), planOf(job, job.input), launchAs());
  return runClip(pipeline, {frame}).at(0);
}

void KernelTest::expectModel(Job job, const std::function<Planes(const Planes&)>& model,
                             Tolerance tolerance) {
  for (Size size : awkwardSizes()) {
    // Chroma too is then made of whole blocks.
    if (GetParam() == Target::GpuAligned)
      size = {roundUp(size.width, 8), roundUp(size.height, 4)};
    job.input.size = size;
    const Planes picture = scene(job.input);
    const Planes result = run(job, picture);
    EXPECT_TRUE(agrees(result, Headroom::suits(job) ? model(picture) : saturated(model(picture)), tolerance))
        << job.input.describe() << " [" << join(job.stages) << "] to " << job.output
        << (job.fuse ? "" : ", unfused");
  }
}

std::string targetName(const testing::TestParamInfo<Target>& info) {
  return std::array{"Cpu", "Gpu", "GpuAligned"}.at(static_cast<size_t>(info.param));
}

}  // namespace ispd::test
