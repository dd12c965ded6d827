#include "daemon/files/headerless.h"

#include "isp/base/error.h"

namespace ispd {
namespace {

/// The likeliest reason for a length that is no whole number of frames.
std::string explainLength(const FrameFormat& format, uint64_t length) {
  const uint64_t stride = length / format.size.height;
  const uint64_t rowBytes = format.pixel.rowBytes(format.size.width);
  if (format.planes().size() == 1 && length % format.size.height == 0 && stride >= rowBytes &&
      stride < 2 * rowBytes)
    return fmt::format("one frame with --stride {} would fit", stride);
  return "the file is truncated, or --format, --size or --stride is wrong";
}

class HeaderlessReader : public FrameReader {
public:
  HeaderlessReader(InputFile file, const FrameFormat& format) : file_(std::move(file)) {
    validateFormatOf(file_.name(), format);
    info_.format = format;
    if (const auto length = file_.remaining()) {
      if (*length % format.byteSize() != 0)
        throw InputError("{} has {} bytes, which is not a whole number of {} frames of {} bytes: {}",
                         file_.name(), *length, format.describe(), format.byteSize(),
                         explainLength(format, *length));
      info_.frameCount = *length / format.byteSize();
    }
  }

  bool read(std::span<uint8_t> frame) override {
    if (file_.atEnd())
      return false;
    file_.readExactly(frame, fmt::format("frame {}", index_++));
    return true;
  }

private:
  InputFile file_;
  uint64_t index_ = 0;
};

}  // namespace

std::unique_ptr<FrameReader> makeHeaderlessReader(InputFile file, const StatedLayout& stated) {
  if (!stated.pixel || stated.size.empty())
    throw InputError(
        "{} has no header, so its layout needs both --format and --size, as in "
        "--format SRGGB10P --size 1920x1080",
        file.name());
  FrameFormat format{*stated.pixel, stated.size, stated.stride, stated.shift};
  format.monoIsRaw = format.pixel.model == ColorModel::Mono;
  if (format.pixel.model == ColorModel::Yuv)
    format.encoding.range = YuvRange::Limited;
  return std::make_unique<HeaderlessReader>(std::move(file), format);
}

}  // namespace ispd
