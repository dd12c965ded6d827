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
  Launcher(compute::Device& device, compute::ProgramCache& cache, const Pass& pass, const Shape& shape);

  int lag() const { return lag_; }
  void launch(compute::Queue& queue, const BufferPool& buffers, int64_t frame, compute::Timer* timer);

private:
  std::shared_ptr<compute::Kernel> kernel_;
  std::vector<Binding> bindings_;
  std::vector<compute::Argument> arguments_;
  Size groups_;
  int groupItems_;
  int lag_;
};

}  // namespace ispd
