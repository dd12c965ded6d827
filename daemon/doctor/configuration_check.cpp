#include "daemon/doctor/checks.h"
#include "daemon/settings/job.h"
#include "isp/base/text.h"

namespace ispd::doctor {

Finding checkConfiguration(const config::Config& config) {
  prepareJob(config, {}, harmlessSource(config) ? SourceUse::Open : SourceUse::StandIn);
  return {Finding::Verdict::Works, join(config.files)};
}

}  // namespace ispd::doctor
