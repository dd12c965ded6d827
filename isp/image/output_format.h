#pragma once

#include <optional>

#include "isp/image/frame.h"

namespace ispd {

/// How a picture goes into a frame of another shape.
enum class Fit { Crop, Stretch };

/// What a consumer wants of the pipeline's picture.
struct OutputFormat {
  FrameFormat frame;
  Fit fit = Fit::Crop;

  bool operator==(const OutputFormat&) const = default;
};

/// The picture at the end of a chain, from which a consumer chooses its format.
struct PictureInfo {
  ColorModel model = ColorModel::Rgb;
  Size size;
};

}  // namespace ispd
