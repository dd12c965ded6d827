#include "daemon/service/timing_report.h"

namespace ispd {

TimingReport timingReport(const Pipeline& pipeline, const FrameFormat& input, const PassTimes& times) {
  TimingReport report{.device = pipeline.device(), .input = input, .deviceBytes = pipeline.deviceBytes()};
  for (const PassSummary& pass : pipeline.plan().passes()) {
    const PassCost cost{pass.name, times.medianMs(report.passes.size()),
                        double(pass.bytesMoved) / double(input.size.area())};
    report.passes.push_back(cost);
    report.total.ms += cost.ms;
    report.total.bytesPerPixel += cost.bytesPerPixel;
  }
  return report;
}

}  // namespace ispd
