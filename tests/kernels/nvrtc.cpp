#include "isp/compute/cuda/nvrtc.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "isp/base/error.h"
#include "isp/motion/meter.h"
#include "isp/pipeline/kernel_source.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

/// Between them these chains must use every kernel and pixel function.
std::vector<Pass> passesOfEveryKind() {
  struct Case {
    const char* input;
    Stages stages;
    const char* output;
    MotionSettings motion;
    SensorProfile sensor;
    Polygons masks;
  };
  SensorProfile companding;
  companding.decompanding.knees = {{0, 0}, {0.5f, 2048}, {1, 65535}};
  const std::vector<Case> cases{
      {"SRGGB10P", defaultChain(formatOf("SRGGB10P", {})), "NV12"},
      {"IPU3_SBGGR10",
       {"demosaic", "white_balance gains=2,2", "tone gain=1 table=0,0,1,1", "tnr_rgb"},
       "RGBA"},
      {"NV12",
       {"tnr motion=flow"},
       "NV12",
       {.method = MotionSettings::Method::Tvl1, .levels = 1, .iterations = 1, .warps = 1}},
      {"SGRBG12",
       {"black_level", "defects", "lens_shading", "demosaic method=directional"},
       "RGB24",
       {},
       {.shading = {{{.value = {{2, 2}, std::vector<Vector3>(4)}}}},
        .hotPixels = {{5, 5}},
        .columnOffsets = {std::vector<float>(1920)}}},
      {"SRGGB8", {"demosaic", "superres"}, "NV12"},
#ifdef ISPD_PANGO
      {"NV12", {"sharpen", "overlay"}, "NV12"},
#endif
      {"NV12", {"sharpen"}, "YUYV"},
      {"RGB24", {"tone curve=srgb", "nlm sigma=5 patch=2"}, "RGB24"},
      {"SBGGR8", {"black_level", "demosaic", "tnr mode=threshold", "nlm scales=3", "local_tone"}, "RGB24"},
      {"SRGGB12", {"black_level", "demosaic"}, "RGB24", {}, companding, {{{0, 0}, {1, 0}, {0, 1}}}},
      {"UYVY", {"tnr mode=threshold", "dewarp roll=5", "flip", "scale size=333x201"}, "YUYV"}};
  std::vector<Pass> passes;
  for (const Case& chain : cases) {
    Plan plan(formatOf(chain.input, {1920, 1080}), chain.sensor, chainOf(chain.stages),
              {.motion = chain.motion, .masks = chain.masks});
    plan.addOutput({formatOf(chain.output, plan.picture().size)});
    if (formatOf(chain.input, {}).pixel.packing == Packing::Mipi)
      plan.useSharpness();
    const Graph graph = plan.compile();
    passes.insert(passes.end(), graph.passes.begin(), graph.passes.end());
  }
  const Graph motion = MotionMeter::after({}, formatOf("Y16", {1920, 1080}), {},
                                          {.levels = 1, .iterations = 1}, {.field = true, .tracks = true})
                           .plan.compile();
  passes.insert(passes.end(), motion.passes.begin(), motion.passes.end());
  return passes;
}

TEST(Nvrtc, ChainsCoverEveryKernelAndPixelFunction) {
  std::set<std::string> used;
  for (const Pass& pass : passesOfEveryKind()) {
    used.insert({pass.kernel, pass.kernel + ".cl"});
    for (const std::vector<PixelFunction>& functions : {pass.onLoad, pass.onStore}) {
      for (const PixelFunction& function : functions)
        used.insert({function.name, function.file + ".cl"});
    }
  }
  for (const auto& entry : std::filesystem::directory_iterator(ISPD_KERNEL_FOLDER)) {
    if (entry.path().extension() != ".cl")
      continue;
    EXPECT_TRUE(used.contains(entry.path().filename())) << "no chain uses " << entry.path();
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      const bool pixelFunction =
          line.starts_with("INLINE Pixel ") && line.find("PixelCoord coord") != line.npos;
      if (!pixelFunction && !line.starts_with("KERNEL "))
        continue;
      const std::string head = line.substr(0, line.find('('));
      EXPECT_TRUE(used.contains(head.substr(head.rfind(' ') + 1))) << "no chain uses " << head;
    }
  }
}

TEST(Nvrtc, CompilesEveryKernelForOrin) {
  try {
    compute::nvrtc::version();
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const compute::DeviceInfo orin{.kind = compute::DeviceKind::IntegratedGpu,
                                 .vendor = compute::Vendor::Nvidia,
                                 .localMemoryBytes = 48 << 10,
                                 .maxGroupItems = 1024,
                                 .halfPrecision = true};
  std::set<std::string> compiled;
  for (const Pass& pass : passesOfEveryKind()) {
    const std::string source = generateSource(pass, chooseLaunch(pass.work, orin)).text;
    if (!compiled.insert(source).second)
      continue;
    EXPECT_FALSE(compute::nvrtc::compile(source, pass.kernel, 87).empty()) << pass.kernel;
  }
}

}  // namespace
}  // namespace ispd::test
