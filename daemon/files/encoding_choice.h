#pragma once

#include "isp/base/param.h"
#include "isp/image/frame.h"

namespace ispd {

/// The `matrix` and `range` settings of a source or sink.
struct EncodingChoice {
  enum class MatrixChoice { Auto, Bt601, Bt709 };
  enum class RangeChoice { Auto, Limited, Full };

  MatrixChoice matrix = MatrixChoice::Auto;
  RangeChoice range = RangeChoice::Auto;

  Param matrixParam(std::string help) {
    return {"matrix", &matrix, {"auto", "bt601", "bt709"}, std::move(help)};
  }
  Param rangeParam(std::string help) {
    return {"range", &range, {"auto", "limited", "full"}, std::move(help)};
  }

  /// What was chosen, and `automatic` for the rest.
  YuvEncoding over(YuvEncoding automatic) const {
    if (matrix != MatrixChoice::Auto)
      automatic.matrix = matrix == MatrixChoice::Bt601 ? YuvMatrix::Bt601 : YuvMatrix::Bt709;
    if (range != RangeChoice::Auto)
      automatic.range = range == RangeChoice::Limited ? YuvRange::Limited : YuvRange::Full;
    return automatic;
  }
};

}  // namespace ispd
