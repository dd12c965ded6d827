#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "daemon/base/framing.h"
#include "daemon/base/presentation.h"
#include "isp/base/polygon.h"
#include "isp/image/frame.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

/// What the user says of a file's frames. A headerless file needs it; any other must agree with it.
struct StatedLayout {
  const PixelFormat* pixel = nullptr;
  Size size;
  int stride = 0;
  int shift = 0;
  int offset = 0;  ///< Bytes to pass over. A file is then headerless, whatever they hold.
  /// Whether to turn and crop a picture as its file says.
  bool upright = true;
};

struct FileInfo {
  FrameFormat format;  ///< Validated.
  std::optional<Fraction> fps;
  SensorProfile sensor;
  std::optional<uint64_t> frameCount;
  Presentation presentation;
  bool matrixIsGuessed = false;
  std::optional<Framing> framing;
  Polygons blanked;
};

/// The frames of one file or pipe, of which there is at least one. Bad contents throw InputError.
class FrameReader {
public:
  virtual ~FrameReader() = default;

  const FileInfo& info() const { return info_; }
  /// Fills `frame`, of the format's byteSize(). False at the end.
  virtual bool read(std::span<uint8_t> frame) = 0;
  /// What the file says of the frame that was read last.
  const FrameMetadata& taken() const { return taken_; }

protected:
  FileInfo info_;
  FrameMetadata taken_;
};

/// Chooses the reader by the file's first bytes.
std::unique_ptr<FrameReader> openFrameReader(const std::string& path, const StatedLayout& stated);

/// FrameFormat::validate(), with the file's name in the message.
void validateFormatOf(const std::string& fileName, const FrameFormat& format);

}  // namespace ispd
