#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "daemon/base/framing.h"
#include "daemon/config/document.h"
#include "daemon/devices/sensor_facts.h"
#include "isp/image/frame.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

/// What a profile file holds. It suits any bit depth and Bayer order, and every part may be absent.
struct ProfileFile {
  /// The sensor whose published facts and installed tuning lie beneath. If empty, the camera's own.
  std::string model;
  /// On a 16-bit scale, where a count of 64 in 10 bits is 4096. Black is indexed by blackIndex().
  std::optional<std::array<float, 4>> black;
  std::optional<float> white;
  /// Its codes are on the same scale. It holds only for streams of `compandedBits`, unless that is 0.
  Decompanding decompanding;
  int compandedBits = 0;
  ControlFacts controls;
  std::optional<SensorNoise> noise;
  ByTemperature<WhitePoint> ctCurve;
  ByTemperature<Matrix3> colorMatrices;
  ByTemperature<ShadingTable> shading;
  Size shadingSize;  ///< Of the frames that it was measured in. If empty, it spans any frame.
  std::vector<std::array<int, 2>> hotPixels;
  Size hotPixelsSize;
  ColumnOffsets columnOffsets;  ///< On the 16-bit scale.
  std::string machine;          ///< The one whose camera has those hot pixels and offsets. If empty, any.
  std::optional<LuxReference> luxReference;

  /// Red, the green in red's rows, the green in blue's rows, blue: which of them a place of the top-left 2x2
  /// holds, in reading order.
  static int blackIndex(BayerOrder order, int place) { return place ^ static_cast<int>(order); }

  /// `known`, with each part that is given here put in its place, as it applies to frames of `format`.
  SensorProfile over(SensorProfile known, const FrameFormat& format,
                     const std::optional<Framing>& framing = {}) const;
  /// Widens the shading tables, and their grid, to hold one that was measured in frames of `size`. Returns
  /// that table as it fits among them. None of them loses any of its area or of its nodes.
  ShadingTable makeRoomFor(const ShadingTable& table, float kelvin, Size size);
};

/// These read ispd's own format, and throw InputError with the file and line.
ProfileFile readProfile(const std::string& path);
ProfileFile parseProfile(const config::Element& document);

/// Throws InputError if the text could not be read back, since it must not take the place of a good file.
std::string profileText(const ProfileFile& profile, std::string_view heading = "A sensor profile for ispd.");
/// Replaces the file in one step, and keeps the earlier one as a numbered version.
void writeProfile(const std::string& path, const ProfileFile& profile);

}  // namespace ispd
