#pragma once

#include <array>

#include "isp/control/algorithm.h"
#include "isp/image/masked_area.h"
#include "isp/pipeline/graph.h"
#include "isp/pipeline/picture.h"

namespace ispd {

/// The measurement that the 3A algorithms live on. It sees only the part of the mosaic that the chain keeps,
/// so embedded lines and masked pixels that are cropped off do not count.
class SensorStatistics {
public:
  /// Puts the pass in front of the graph's others. `last` is what is left of the mosaic.
  SensorStatistics(Graph& graph, const Picture& last);
  SensorStatistics(const SensorStatistics&) = delete;
  SensorStatistics& operator=(const SensorStatistics&) = delete;

  /// Leaves out the cells that a privacy mask touches. Their zeros would pass for shadows.
  void leaveOut(const MaskedArea& area);
  /// Before a frame's pass.
  void open(int64_t frame, const FrameControls& controls);
  /// `totals` were measured on this frame, or on one a multiple of kFramesInFlight before it.
  void read(int64_t frame, std::span<const uint8_t> totals, Statistics& statistics) const;
  /// What it covers, as shares of the sensor's frame.
  const std::array<float, 4>& window() const { return window_; }
  void takeOver(const SensorStatistics& old) { conditions_ = old.conditions_; }

private:
  Measurement measurement_{sizeof(kernel::StatisticsTotals)};
  kernel::StatisticsParams params_{};
  Decompanding decompanding_;
  Table curve_;
  Table masked_;  ///< Whether to leave each cell out.
  std::array<float, 4> window_{};
  std::array<StatisticsConditions, kFramesInFlight> conditions_;
};

}  // namespace ispd
