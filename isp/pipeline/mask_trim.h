#pragma once

#include "isp/image/masked_area.h"
#include "isp/pipeline/planner.h"

namespace ispd {

/// Gives privacy masks a clean edge. The demosaic turns their hard step into a coloured fringe, so the
/// picture that it gives is blackened a little further out. It hides nothing that has not been blanked
/// already.
class MaskTrim {
public:
  /// Adds its pixel function to a picture that has just been demosaiced.
  explicit MaskTrim(Planner& planner);
  MaskTrim(const MaskTrim&) = delete;
  MaskTrim& operator=(const MaskTrim&) = delete;

  void follow(const MaskedArea& area);

private:
  SensorMapping mapping_;
  Size blocks_;
  Table table_;
};

}  // namespace ispd
