#pragma once

#include <optional>
#include <span>

#include "isp/base/matrix.h"

namespace ispd {

/// A camera's response under one light.
struct DngCalibration {
  int illuminant = 0;  ///< An Exif light source.
  Matrix3 cameraFromXyz;
};

/// The matrix from balanced camera RGB to linear sRGB, for the light in which grey reads as `neutral`
/// (daylight if unknown). Takes one or two calibrations; gives nothing if they make no sense.
std::optional<Matrix3> srgbFromBalancedCamera(std::span<const DngCalibration> calibrations,
                                              const std::optional<Vector3>& neutral);

/// The other way round. It calls the light D65, so that a reader has no change of white to apply.
DngCalibration calibrationFor(const Matrix3& srgbFromBalanced, const Vector3& neutral);

}  // namespace ispd
