#include "daemon/files/headerless.h"

#include "daemon/files/samples.h"
#include "isp/base/error.h"
#include "isp/image/raw_samples.h"

namespace ispd {
namespace {

/// The likely reasons for a length that is no whole number of frames.
std::string explainLength(const FrameFormat& format, uint64_t length, int offset) {
  const uint64_t stride = length / format.size.height;
  const uint64_t rowBytes = format.pixel.rowBytes(format.size.width);
  std::string reasons = "the file is truncated, or --format, --size or --stride is wrong";
  if (format.planes().size() == 1 && length % format.size.height == 0 && stride >= rowBytes &&
      stride < 2 * rowBytes)
    reasons = fmt::format("one frame with --stride {} would fit", stride);
  if (length > format.byteSize())
    reasons += fmt::format("; if it starts with a header, --offset {} skips that",
                           offset + length % format.byteSize());
  return reasons;
}

class HeaderlessReader : public FrameReader {
public:
  HeaderlessReader(InputFile file, const FrameFormat& format, int offset)
      : file_(std::move(file)), stored_(format) {
    validateFormatOf(file_.name(), format);
    info_.format = formatAsRead(format);
    file_.skip(offset, "the header that --offset gives");
    if (file_.atEnd())
      throw InputError("{} ends at --offset {}, and holds no frames", file_.name(), offset);
    if (const auto length = file_.remaining()) {
      if (*length % format.byteSize() != 0)
        throw InputError("{} has {} bytes{}, which is not a whole number of {} frames of {} bytes: {}",
                         file_.name(), *length, offset ? " after its header" : "", format.describe(),
                         format.byteSize(), explainLength(format, *length, offset));
      info_.frameCount = *length / format.byteSize();
    }
  }

  bool read(std::span<uint8_t> frame) override {
    if (file_.atEnd())
      return false;
    const std::string what = fmt::format("frame {}", index_++);
    if (!stored_.pixel.isOnlyInFiles()) {
      file_.readExactly(frame, what);
      return true;
    }
    packed_.resize(stored_.byteSize());
    file_.readExactly(packed_, what);
    // Words stay whole, so that their shift is applied and checked as for any others.
    const FrameFormat whole = withWholeWords(stored_);
    const std::vector<uint16_t> samples = unpackRaw({&whole, packed_});
    for (size_t i = 0; i < samples.size(); ++i)
      storeSample(info_.format.pixel, frame, i, samples[i]);
    return true;
  }

private:
  InputFile file_;
  FrameFormat stored_;
  std::vector<uint8_t> packed_;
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
  return std::make_unique<HeaderlessReader>(std::move(file), format, stated.offset);
}

}  // namespace ispd
