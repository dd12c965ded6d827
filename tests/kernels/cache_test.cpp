#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "isp/base/scratch_folder.h"
#include "isp/compute/program_cache.h"
#include "isp/pipeline/kernel_source.h"
#include "isp/pipeline/tuned_launches.h"
#include "tests/kernels/harness.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

std::string smallSource() {
  Plan plan(formatOf("GREY", {16, 16}), {}, {});
  plan.addOutput({formatOf("GREY", {16, 16})});
  const Pass pass = plan.compile().passes.at(0);
  return generateSource(pass, chooseLaunch(pass.work, {.kind = compute::DeviceKind::DiscreteGpu,
                                                       .localMemoryBytes = 32768,
                                                       .maxGroupItems = 64}))
      .text;
}

int compilationsIn(const std::string& folder, const std::string& source = smallSource()) {
  compute::ProgramCache cache(folder);
  EXPECT_NE(cache.build(*testDevice(), source, Pass::kConvert), nullptr);
  return cache.compiled();
}

TEST(ProgramCache, KeepsAKernelAndReplacesADamagedOne) {
  const ScratchFolder folder;
  EXPECT_EQ(compilationsIn(folder.path()), 1);
  EXPECT_EQ(compilationsIn(folder.path()), 0);
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    std::fstream(entry.path()).seekp(static_cast<std::streamoff>(entry.file_size() / 2)) << "damage";
  EXPECT_EQ(compilationsIn(folder.path()), 1);
  EXPECT_EQ(compilationsIn(folder.path()), 0);
}

TEST(ProgramCache, CompilesAgainForOtherCodeButNotForOtherComments) {
  const ScratchFolder folder;
  const auto compilationsWith = [&](const char* text) {
    return compilationsIn(folder.path(), smallSource() + text);
  };
  EXPECT_EQ(compilationsWith("#define SPARE 1\n"), 1);
  EXPECT_EQ(compilationsWith("// One.\n\n#line 9 \"other\"\n#define SPARE 1  // Two.\n"), 0);
  EXPECT_EQ(compilationsWith("#define SPARE 2\n"), 1);
}

TEST(ProgramCache, CompilesAgainForOtherBuildOptions) {
  constexpr const char* kFlags = "POCL_EXTRA_BUILD_FLAGS";
  if (testDevice()->info().backend != compute::Backend::OpenCl)
    GTEST_SKIP() << "only OpenCL's build options can be changed from outside";
  const ScratchFolder folder;
  EXPECT_EQ(compilationsIn(folder.path()), 1);
  const char* flags = std::getenv(kFlags);
  const std::string usual = flags ? flags : "";
  setenv(kFlags, (usual + " -DSPARE").c_str(), 1);
  EXPECT_EQ(compilationsIn(folder.path()), 1);
  setenv(kFlags, usual.c_str(), 1);
  EXPECT_EQ(compilationsIn(folder.path()), 0);
}

TEST(ProgramCache, SurvivesAFolderThatCannotBeWritten) {
  // Permissions would not stop root, but a file in the way does.
  const ScratchFolder folder;
  std::ofstream(folder / "file") << "text";
  EXPECT_EQ(compilationsIn(folder / "file/cache"), 1);
}

TEST(ProgramCache, ShowsTheLogOfAKernelThatDoesNotBuild) {
  const ScratchFolder folder;
  const std::string source = smallSource() + "\nINLINE int broken() { return no_such_name; }\n";
  EXPECT_TRUE(failsWith<Error>(
      [&] { compute::ProgramCache(folder.path()).build(*testDevice(), source, Pass::kConvert); },
      {"convert", "no_such_name"}));
}

Plan greyPlan(const FrameFormat& format, const Stages& stages) {
  Plan plan(format, {}, chainOf(stages));
  plan.addOutput({format});
  return plan;
}

TEST(LaunchConfigs, DoNotChangeTheOutput) {
  const FrameFormat format = formatOf("GREY", {150, 70});
  std::vector<Bytes> frames;
  for (const Planes& frame : sceneClip(format, 3))
    frames.push_back(pack(format, frame));
  compute::DeviceInfo gpu = testDevice()->info();
  gpu.kind = compute::DeviceKind::DiscreteGpu;
  const auto lastFrame = [&](size_t candidate) {
    Plan plan = greyPlan(format, {"tnr sigma=6"});
    std::vector<LaunchConfig> configs;
    for (const Pass& pass : plan.compile().passes) {
      const std::vector<LaunchConfig> candidates = candidateLaunches(pass.work, gpu);
      configs.push_back(candidates[std::min(candidate, candidates.size() - 1)]);
    }
    Pipeline pipeline(testDevice(), std::move(plan), configs);
    return runClip(pipeline, frames).back().bytes;
  };
  EXPECT_EQ(lastFrame(0), lastFrame(1));
}

TEST(LaunchConfigs, ComeFromTheCacheFolder) {
  const ScratchFolder folder;
  const std::string usual = compute::defaultCacheFolder();
  setenv("CACHE_DIRECTORY", folder.path().c_str(), 1);
  Plan plan = greyPlan(formatOf("GREY", {32, 16}), {});
  const Pass pass = plan.compile().passes.front();
  const LaunchConfig winner = candidateLaunches(pass.work, testDevice()->info()).back();
  TunedLaunches(testDevice()->info()).store(pass, winner);
  const Pipeline pipeline(testDevice(), std::move(plan));
  compute::ProgramCache cache;
  cache.build(*testDevice(), generateSource(pass, winner).text, pass.kernel);
  EXPECT_EQ(cache.compiled(), 0);
  setenv("CACHE_DIRECTORY", usual.c_str(), 1);
}

}  // namespace
}  // namespace ispd::test
