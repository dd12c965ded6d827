#include "isp/pipeline/statistics_port.h"

#include <cstring>

namespace ispd {

StatisticsPort::StatisticsPort(compute::Device& device, const Graph& graph, const BufferPool& pool)
    : graph_(graph), pool_(pool) {
  for (Slot& slot : slots_)
    slot.totals = device.createHostBuffer(sizeof(StatisticsTotals));
}

void StatisticsPort::open(compute::Queue& passes, int64_t frame, float black, const FrameMetadata& metadata) {
  Slot& slot = slots_[frame % kFramesInFlight];
  slot.black = graph_.statisticsParams->black = black;
  slot.taken = metadata;
  passes.clear(pool_.at(graph_.statisticsBuffer, frame));
}

void StatisticsPort::download(compute::Queue& queue, int64_t frame) {
  queue.download(pool_.at(graph_.statisticsBuffer, frame), slots_[frame % kFramesInFlight].totals->bytes());
}

void StatisticsPort::read(int64_t frame, Statistics& statistics) const {
  const Slot& slot = slots_[frame % kFramesInFlight];
  std::memcpy(&statistics.totals, slot.totals->bytes().data(), sizeof statistics.totals);
  statistics.black = slot.black;
  statistics.taken = slot.taken;
}

}  // namespace ispd
