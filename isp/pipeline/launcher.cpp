#include "isp/pipeline/launcher.h"

#include "isp/pipeline/fitted_kernel.h"

namespace ispd {

Launcher::Launcher(compute::Device& device, compute::ProgramCache& cache, const Pass& pass,
                   const LaunchConfig& config, std::vector<int> after)
    : after_(std::move(after)), lag_(pass.lag), layers_(pass.twinned ? 2 : 1) {
  FittedKernel fitted = buildToFit(device, cache, pass, config);
  kernel_ = std::move(fitted.kernel);
  bindings_ = std::move(fitted.bindings);
  groups_ = {divideUp(pass.extent().width, fitted.config.tile.width),
             divideUp(pass.extent().height, fitted.config.tile.height)};
  groupItems_ = fitted.config.groupItems;
  arguments_.resize(bindings_.size());
}

compute::Launch Launcher::bind(const BufferPool& buffers, int64_t frame) {
  for (size_t i = 0; i < bindings_.size(); ++i) {
    const Binding& binding = bindings_[i];
    arguments_[i] = {binding.buffer < 0 ? nullptr : &buffers.at(binding.buffer, frame - binding.age),
                     binding.value.bytes()};
  }
  return {kernel_.get(), groups_, groupItems_, arguments_, after_, layers_};
}

void Launcher::launch(compute::Queue& queue, const BufferPool& buffers, int64_t frame,
                      compute::Timer* timer) {
  compute::Launch alone = bind(buffers, frame);
  alone.after = {};
  queue.launch({&alone, 1}, timer);
}

}  // namespace ispd
