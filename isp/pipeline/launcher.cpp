#include "isp/pipeline/launcher.h"

namespace ispd {

Launcher::Launcher(compute::Device& device, compute::ProgramCache& cache, const Pass& pass,
                   const Shape& shape)
    : groups_{divideUp(pass.extent().width, shape.tile.width),
              divideUp(pass.extent().height, shape.tile.height)},
      groupItems_(shape.groupItems),
      lag_(pass.lag) {
  KernelSource source = generateSource(pass, shape);
  kernel_ = cache.build(device, source.text, pass.kernel);
  bindings_ = std::move(source.bindings);
  arguments_.resize(bindings_.size());
}

void Launcher::launch(compute::Queue& queue, const BufferPool& buffers, int64_t frame,
                      compute::Timer* timer) {
  for (size_t i = 0; i < bindings_.size(); ++i) {
    const Binding& binding = bindings_[i];
    arguments_[i] = {binding.buffer < 0 ? nullptr : &buffers.at(binding.buffer, frame - binding.age),
                     binding.value.bytes()};
  }
  queue.launch(*kernel_, {groups_, groupItems_, arguments_, timer});
}

}  // namespace ispd
