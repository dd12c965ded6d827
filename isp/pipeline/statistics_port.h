#pragma once

#include <array>
#include <memory>

#include "isp/control/statistics.h"
#include "isp/pipeline/buffer_pool.h"

namespace ispd {

/// Where the statistics of the frames in flight leave a pipeline. The graph must measure.
class StatisticsPort {
public:
  StatisticsPort(compute::Device& device, const Graph& graph, const BufferPool& pool);

  /// Before a frame's passes. Its histograms count from `black`.
  void open(compute::Queue& passes, int64_t frame, float black, const FrameMetadata& metadata);
  void download(compute::Queue& queue, int64_t frame);
  /// Gives what was downloaded last for this frame, or for one a multiple of kFramesInFlight before it.
  void read(int64_t frame, Statistics& statistics) const;

  void takeOver(StatisticsPort& old) { slots_.swap(old.slots_); }

private:
  struct Slot {
    std::unique_ptr<compute::HostBuffer> totals;
    float black = 0;
    FrameMetadata taken;
  };

  const Graph& graph_;
  const BufferPool& pool_;
  std::array<Slot, kFramesInFlight> slots_;
};

}  // namespace ispd
