#pragma once

#include <memory>
#include <vector>

#include "isp/compute/program_cache.h"
#include "isp/pipeline/buffer_pool.h"
#include "isp/pipeline/kernel_source.h"

namespace ispd {

/// A pass, compiled for a device.
class Launcher {
public:
  /// `after` is from passesBefore().
  Launcher(compute::Device& device, compute::ProgramCache& cache, const Pass& pass,
           const LaunchConfig& config, std::vector<int> after);

  int lag() const { return lag_; }
  /// Valid until the next call.
  compute::Launch bind(const BufferPool& buffers, int64_t frame);
  void launch(compute::Queue& queue, const BufferPool& buffers, int64_t frame, compute::Timer* timer);

private:
  std::shared_ptr<compute::Kernel> kernel_;
  std::vector<Binding> bindings_;
  std::vector<compute::Argument> arguments_;
  std::vector<int> after_;
  Size groups_;
  int groupItems_ = 1;
  int lag_;
  int layers_;
};

}  // namespace ispd
