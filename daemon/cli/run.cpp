#include <malloc.h>

#include "daemon/base/signals.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/run_layers.h"
#include "daemon/cli/run_reports.h"
#include "daemon/control/server.h"
#include "daemon/control/socket_path.h"
#include "daemon/stream/service.h"
#include "daemon/stream/stop_deadline.h"
#include "isp/base/log.h"

namespace ispd::cli {
namespace {

/// Failing to open the default socket is only a warning, so that the video still runs.
std::unique_ptr<ControlServer> serve(Remote& remote, const ChainOptions& chain,
                                     const StreamOptions& options) {
  if (options.socketPath)
    return std::make_unique<ControlServer>(*options.socketPath, remote);
  try {
    return std::make_unique<ControlServer>(defaultSocketPath(chain.configPath.value_or("")), remote);
  } catch (const Error& error) {
    log::warning("{}; going on without a control socket", error.what());
    return nullptr;
  }
}

/// Each client and each build has a thread. glibc would give those heaps of their own, and every heap would
/// in time keep as much as the largest build has needed.
void useOneHeap() {
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);
#endif
}

}  // namespace

void run(const ChainOptions& chain, const StreamOptions& options) {
  useOneHeap();
  Layers layers = readLayers(chain);
  compute::prepareProcess();
  // Constructed first and destroyed last, since opening or closing a device can hang too.
  StopDeadline deadline;
  catchStopSignals();
  catchReloadSignal();
  Job job = prepareJob(layers.merged(), RunReports::outputsOf(options));
  RunReports reports(job, options);
  Dependencies dependencies = Dependencies::real(job);
  Service service(std::move(job), std::move(layers),
                  {.frameLimit = options.frames,
                   .timing = options.timings,
                   .extendPlan = std::bind_front(&RunReports::extendPlan, &reports),
                   .observe = std::bind_front(&RunReports::observe, &reports),
                   .forgetPictures = std::bind_front(&RunReports::forgetPictures, &reports),
                   .makeInstanceFolder = std::bind_front(makeInstanceFolder, chain.configPath.value_or(""))},
                  std::move(dependencies));
  const auto work = [&] {
    const std::unique_ptr<ControlServer> server = serve(service.remote(), chain, options);
    service.run();
    service.finish();
    if (const std::optional<TimingReport> timings = service.timingReport(); timings && service.frames() > 0)
      reports.finish(*timings);
    else if (!stopRequested())
      throw InputError("the input holds no frames");
  };
  deadline.runWithDuty(work, [&] { service.finish(); });
}

}  // namespace ispd::cli
