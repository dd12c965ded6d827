#pragma once

#include <array>
#include <span>

#include "isp/control/algorithm.h"
#include "isp/pipeline/graph.h"

namespace ispd {

namespace kernel {
#include "cl_kernels/sharpness_params.h"
}

/// The measurement that AF lives on. Only a plan for a camera with a focus motor has it.
class SensorSharpness {
public:
  /// Adds the graph's last pass and its last measurement.
  explicit SensorSharpness(Graph& graph);
  SensorSharpness(const SensorSharpness&) = delete;
  SensorSharpness& operator=(const SensorSharpness&) = delete;

  /// Before a frame's pass. With no `region` it measures the middle of `window`, the part that the chain
  /// keeps.
  void open(int64_t frame, const std::vector<float>& region, const std::array<float, 4>& window);
  Sharpness read(int64_t frame, std::span<const uint8_t> cells, const FrameControls& controls) const;

private:
  Measurement measurement_{sizeof(kernel::FocusCell) * kernel::FOCUS_COLUMNS * kernel::FOCUS_ROWS};
  kernel::SharpnessParams params_{};
  Size sensor_;
  bool isCompanded_;  ///< The noise of such codes is not known.
  std::array<Size, kFramesInFlight> grids_;
};

}  // namespace ispd
