#pragma once

#include <map>
#include <string>
#include <string_view>

#include "isp/image/lens_calibration.h"

namespace ispd {

struct LensFile {
  std::string path;
  LensCalibration calibration;

  bool operator==(const LensFile&) const = default;
};

/// Files that have been read, under the names that settings give them.
using LensFiles = std::map<std::string, LensFile>;

/// Takes OpenCV's FileStorage as YAML, XML or JSON, and ROS's camera_info as YAML or INI. Throws InputError,
/// which starts with `name`.
LensCalibration parseLens(std::string_view bytes, const std::string& name);

/// `origin` is where `path` was given. A relative path is first looked for beside that file.
LensFile readLens(const std::string& path, const std::string& origin);

}  // namespace ispd
