#include "isp/pipeline/mask_trim.h"

namespace ispd {
namespace kernel {
#include "cl_kernels/mask_trim_params.h"
}

MaskTrim::MaskTrim(Planner& planner)
    : mapping_(planner.picture().mapping),
      blocks_{divideUp(planner.picture().size().width, 2), divideUp(planner.picture().size().height, 2)} {
  table_.values.resize(divideUp<size_t>(blocks_.area(), sizeof(float)));
  const Planner::Naming naming(planner, "masks");
  planner.addFunction({"mask_trim", "mask_trim", "MaskTrimParams",
                       KernelValue::fixed(kernel::MaskTrimParams{blocks_.width, blocks_.height}),
                       planner.addTable(table_)});
}

void MaskTrim::follow(const MaskedArea& area) {
  // From a block's centre: its own pixel, and the two that the fringe takes.
  constexpr int kReach = 3;
  auto* hidden = reinterpret_cast<uint8_t*>(table_.values.data());
  for (int row = 0; row < blocks_.height; ++row) {
    for (int column = 0; column < blocks_.width; ++column) {
      const auto [x, y] = mapping_.toSensor({2.0f * column + 1, 2.0f * row + 1});
      *hidden++ =
          area.touches(static_cast<int>(x) - kReach, static_cast<int>(y) - kReach, {2 * kReach, 2 * kReach});
    }
  }
  ++table_.version;
}

}  // namespace ispd
