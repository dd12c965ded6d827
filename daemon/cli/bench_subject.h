#pragma once

#include <optional>

#include "daemon/cli/bench_input.h"
#include "daemon/cli/options.h"
#include "daemon/settings/setup.h"
#include "daemon/sources/source.h"
#include "isp/pipeline/plan.h"

namespace ispd::cli {

/// What `bench` measures: the plan that `run` would make, as far as it is known, and input frames.
class BenchSubject {
public:
  /// With `flow`, dense flow takes the place of the chain. Throws InputError.
  BenchSubject(const ChainOptions& chain, bool flow);

  const config::Config& config() const { return config_; }
  const StreamInfo& stream() const { return stream_; }
  const BenchInput& input() const { return input_; }
  Plan plan() const { return setup_ ? planOutputs() : planFlow(); }
  Topology topology() const { return setup_ ? setup_->topology : Topology{}; }
  /// The same with night's settings, if the camera switches to them by itself.
  std::optional<BenchSubject> atNight() const;

private:
  Plan planFlow() const;
  Plan planOutputs() const;

  config::Config config_;
  StreamInfo stream_;
  BenchInput input_;
  std::optional<Setup> setup_;  ///< Nothing for dense flow.
};

}  // namespace ispd::cli
