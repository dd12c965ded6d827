#include <algorithm>
#include <iterator>

#include "daemon/cli/bench_feeder.h"
#include "daemon/cli/bench_kernels.h"
#include "daemon/cli/bench_report.h"
#include "daemon/cli/bench_subject.h"
#include "daemon/cli/commands.h"
#include "daemon/settings/factory.h"
#include "isp/base/log.h"
#include "isp/pipeline/tuned_launches.h"

namespace ispd::cli {
namespace {

// Long enough for lazy compilers to finish, and for a GPU's clock to rise.
constexpr Length kWarmUp{3, Seconds(0.2)};
constexpr Length kMeasurement{5, Seconds(0.3)};
constexpr Length kTrial{5, Seconds(0.1)};
/// Enough frames for the temporal stages to use their history.
constexpr uint64_t kComparedFrames = 3;

std::vector<TunedPass> autotune(const std::shared_ptr<compute::Device>& device, const BenchSubject& subject,
                                Length length) {
  const Plan plan = subject.plan();
  const std::vector<Pass> passes = plan.compile().passes;
  std::vector<LaunchTuning> tunings = launchTunings(passes, device->info());
  log::info("trying launch configurations, which can take some minutes");
  compileCandidates(*device, passes, tunings);
  chooseWinners(tunings, [&](const std::vector<LaunchConfig>& configs) {
    Pipeline pipeline(device, subject.plan(), configs);
    Feeder feeder(pipeline, subject.input(), subject.stream().fps);
    Trial trial{.outputHash = feeder.outputHash(kComparedFrames)};
    const PassTimes times = feeder.measure(length, Timing::Passes);
    for (size_t i = 0; i < passes.size(); ++i)
      trial.passMs.push_back(times.medianMs(i));
    return trial;
  });

  const TunedLaunches store(device->info());
  const std::vector<PassSummary> summaries = plan.passes();
  std::vector<TunedPass> tuned;
  bool stored = true;
  for (const LaunchTuning& tuning : tunings) {
    const size_t first = tuning.passes.front();
    stored = store.store(passes[first], tuning.candidates[tuning.winner].config) && stored;
    tuned.push_back({summaries[first].name, passes[first].kernel, passes[first].extent(), tuning});
  }
  if (!stored) {
    log::warning(
        "cannot keep the winners in '{}', so the defaults stay; point XDG_CACHE_HOME at a writable folder",
        store.folder());
  }
  return tuned;
}

/// A well-lit scene has day's settings, so only the dark one is timed with night's.
BenchReport measure(const std::shared_ptr<compute::Device>& device, const BenchSubject& subject,
                    Length length, bool isNight) {
  BenchReport report{.sourceFps = subject.stream().fps, .isNight = isNight};
  Pipeline pipeline(device, subject.plan());
  Feeder feeder(pipeline, subject.input(), subject.stream().fps);
  feeder.framesPerSecond(kWarmUp);
  report.timings = timingReport(pipeline, subject.stream().format, feeder.measure(length, Timing::Passes));
  report.frameMs = feeder.measure(length, Timing::Frame).medianMs(0);
  report.latencyMs = feeder.measure(length, Timing::Off).medianMs(0);
  report.fps = feeder.framesPerSecond(length);
  if (isNight)
    return report;
  const BenchInput still = makeBenchInput(subject.stream().format, BenchScene::LitAndStill);
  report.stillFrameMs =
      Feeder(pipeline, still, subject.stream().fps).measureSettled(length, Timing::Frame).medianMs(0);
  return report;
}

}  // namespace

void bench(const ChainOptions& chain, const BenchOptions& options) {
  const BenchSubject subject(chain, options.flow);
  const std::optional<BenchSubject> night = subject.atNight();
  const compute::DeviceRequest request = config::makeDeviceRequest(subject.config().compute);
  const Plan plan = subject.plan();
  if (options.kernelFolder)
    return writeKernels(plan, *options.kernelFolder);
  const std::shared_ptr<compute::Device> device = compute::openDevice(request);
  const auto lengthOr = [&](Length usual) { return options.frames ? Length{*options.frames} : usual; };

  std::vector<TunedPass> tuned;
  if (options.autotune) {
    tuned = autotune(device, subject, lengthOr(kTrial));
    if (night && night->topology() != subject.topology())
      std::ranges::move(autotune(device, *night, lengthOr(kTrial)), std::back_inserter(tuned));
  }

  BenchReport report = measure(device, subject, lengthOr(kMeasurement), false);
  // Dusk is dark too, so either may be the worst case.
  if (night) {
    BenchReport dark = measure(device, *night, lengthOr(kMeasurement), true);
    dark.stillFrameMs = report.stillFrameMs;
    report = std::ranges::max(report, dark, {}, &BenchReport::latencyMs);
  }
  report.tuned = std::move(tuned);
  fmt::print("{}", options.json ? toJson(report) : toText(report));
}

}  // namespace ispd::cli
