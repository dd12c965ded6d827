#pragma once

#include <memory>
#include <vector>

#include "isp/compute/device.h"
#include "isp/pipeline/graph.h"

namespace ispd {

/// Frames in the pipeline at once: one uploading, one computing, one downloading.
constexpr int kFramesInFlight = 3;

/// The device memory of a graph. Each buffer is a ring, as deep as the oldest frame that is read from it.
class BufferPool {
public:
  /// Throws InputError, with the figures, if the device is too small.
  BufferPool(compute::Device& device, const Graph& graph, compute::Queue& queue);

  compute::Buffer& at(int buffer, int64_t frame) const;
  size_t bytes() const { return bytes_; }
  /// How many frames a buffer holds.
  int depth(int buffer) const { return static_cast<int>(rings_[buffer].size()); }
  /// Swaps a frame's memory with that of a like buffer in another pool. Neither may be in use.
  void exchange(int buffer, BufferPool& other, int otherBuffer, int64_t frame);

  /// Uploads the tables that have changed. `slot` is the frame's place among those in flight.
  void refreshTables(compute::Queue& queue, int slot);

private:
  size_t placeOf(int buffer, int64_t frame) const;

  struct TableUpload {
    int buffer;
    const Table* table;
    std::unique_ptr<compute::HostBuffer> staging;
    int version = -1;
  };

  std::vector<std::vector<std::unique_ptr<compute::Buffer>>> rings_;
  std::vector<TableUpload> tables_;
  size_t bytes_ = 0;
};

}  // namespace ispd
