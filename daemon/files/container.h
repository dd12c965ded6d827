#pragma once

#include <string>
#include <string_view>

namespace ispd {

enum class Container {
  Headerless,
  Y4m,
  Png,
  Pnm,
  Jpeg,
  Dng,
  Recording,
  Foreign,  ///< Well known, but left to FFmpeg: MP4 and the like.
};

constexpr std::string_view kRecordingMagic = "ISPD-REC ";
constexpr size_t kLongestMagic = 9;

/// What a file's first kLongestMagic bytes say that it is.
Container containerByMagic(std::string_view start);
Container containerByExtension(const std::string& path);

}  // namespace ispd
