#pragma once

#include <string>
#include <vector>

#include "isp/base/geometry.h"
#include "isp/image/pixel_format.h"

namespace ispd {

struct LibcameraFormat {
  PixelFormat pixel;
  std::vector<Size> sizes;  ///< Smallest first.
};

struct LibcameraCamera {
  std::string id;
  std::string model;
  std::vector<LibcameraFormat> rawFormats;  ///< None if it gives only RGB or YUV.
};

/// The cameras that libcamera finds; none in a build without it. Throws Error if libcamera cannot start, or
/// if starting it would disturb a stream.
std::vector<LibcameraCamera> libcameraCameras();

}  // namespace ispd
