#include "daemon/base/signals.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/run_reports.h"
#include "daemon/cli/source_layout.h"
#include "daemon/files/recording.h"
#include "daemon/settings/privacy.h"
#include "daemon/stream/frame_loop.h"

namespace ispd::cli {

void process(const ProcessOptions& files, const ChainOptions& chain, const StreamOptions& options) {
  config::Config config = chain.configPath || chain.stages ? chain.loadFiles() : recordedConfig(files.input);
  if (chain.configPath)
    takeSavedMasks(config, SavedTuning::forConfiguration(*chain.configPath));
  readFromFile(config, files.input);
  config.sinks = {{.type = "file", .settings = {{"path", files.output, "--output"}}}};
  chain.applyTo(config);

  Job job = prepareJob(config, RunReports::outputsOf(options));
  RunReports reports(job, options);
  ClipPipelines pipelines(job, std::bind_front(&RunReports::extendPlan, &reports),
                          options.timings ? Timing::Passes : Timing::Off);
  // Until now there was nothing to clean up, so a signal could simply end the process.
  catchStopSignals();
  for (const Output& output : job.outputs)
    config::withOrigin(output.section.origin, [&] { output.sink->open(); });

  const uint64_t frames = runFrameLoop(*job.source, pipelines, job.outputs, options.frames,
                                       std::bind_front(&RunReports::observe, &reports));
  if (stopRequested())
    throw Error("interrupted; the unfinished output was discarded");
  if (frames == 0)
    throw InputError("the input holds no frames");
  for (const Output& output : job.outputs)
    output.sink->finish();
  reports.finish(pipelines.report());
}

}  // namespace ispd::cli
