#pragma once

#include "daemon/cli/options.h"
#include "daemon/cli/progress.h"
#include "daemon/outputs/before_after.h"
#include "daemon/settings/job.h"
#include "daemon/stream/timing_report.h"

namespace ispd::cli {

/// What `run` and `process` give besides their frames: progress, --before-after and --timings.
class RunReports {
public:
  /// The files that the reports go to. Throws InputError if one cannot be written.
  static std::vector<config::Setting> outputsOf(const StreamOptions& options);

  RunReports(const Job& job, const StreamOptions& options);

  void extendPlan(Plan& plan, const FrameFormat& input, const std::vector<config::Section>& stages) const;
  void observe(const Result& result);
  void forgetPictures() { beforeAfter_.blank(); }
  /// Writes the reports. At least one frame must have been observed.
  void finish(const TimingReport& timings);

private:
  StreamOptions options_;
  bool standardOutputTaken_;
  Progress progress_;
  BeforeAfter beforeAfter_;
};

}  // namespace ispd::cli
