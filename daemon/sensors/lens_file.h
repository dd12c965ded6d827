#pragma once

#include <map>
#include <string>
#include <string_view>

#include "isp/image/lens_calibration.h"

namespace ispd {

struct LensFile {
  std::string path;  ///< Empty if the setting holds the calibration itself.
  LensCalibration calibration;

  bool operator==(const LensFile&) const = default;
};

/// Files that have been read, under the names that settings give them.
using LensFiles = std::map<std::string, LensFile>;

/// Takes OpenCV's FileStorage as YAML, XML or JSON, and ROS's camera_info as YAML or INI. Throws InputError,
/// which starts with `name`.
LensCalibration parseLens(std::string_view bytes, const std::string& name);

/// One line of JSON, which a setting may hold in place of a path.
std::string toString(const LensCalibration& lens);

/// `setting` is a path, or such a line. A relative path is looked for beside `origin`, where it was given,
/// then in the working folder, and then beside `configuration`.
LensFile readLens(const std::string& setting, const std::string& origin, const std::string& configuration);

}  // namespace ispd
