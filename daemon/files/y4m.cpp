#include "daemon/files/y4m.h"

#include <charconv>

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

constexpr size_t kLongestLine = 4096;

/// The value of the C tag; empty if there is none for the format.
std::string colorSpaceOf(const PixelFormat& pixel) {
  // Other programs know no "mono14".
  if (pixel.model == ColorModel::Mono && pixel.isOutput() && pixel.bits != 14)
    return pixel.bits == 8 ? "mono" : fmt::format("mono{}", pixel.bits);
  if (pixel.arrangement != Arrangement::Planar)
    return {};
  const std::string sampling = pixel.subsampling.height == 2  ? "420"
                               : pixel.subsampling.width == 2 ? "422"
                                                              : "444";
  if (pixel.bits > 8)
    return fmt::format("{}p{}", sampling, pixel.bits);
  return sampling == "420" ? "420jpeg" : sampling;
}

class Y4mReader : public FrameReader {
public:
  Y4mReader(InputFile file, int shift) : file_(std::move(file)) {
    info_.format.shift = shift;
    readHeader();
    if (file_.atEnd())
      throw InputError("{} has a header but no frames", file_.name());
    info_.frameCount = countFrames();
  }

  bool read(std::span<uint8_t> frame) override {
    if (file_.atEnd())
      return false;
    const std::string what = fmt::format("frame {}", index_++);
    readFrameHeader(what);
    file_.readExactly(frame, what);
    return true;
  }

private:
  std::string readLine(std::string_view what) {
    std::string line;
    while (line.size() < kLongestLine) {
      const std::optional<char> next = file_.get();
      if (!next)
        throw InputError("{} is truncated: it ends in the header of {}", file_.name(), what);
      if (*next == '\n')
        return line;
      line += *next;
    }
    throw InputError("{}: the header of {} is longer than {} bytes", file_.name(), what, kLongestLine);
  }

  void readHeader() {
    FrameFormat& format = info_.format;
    format.pixel = PixelFormat::named("YU12");
    std::optional<YuvRange> range;
    for (const std::string& tag : split(readLine("the stream"), ' ')) {
      const std::string_view value = std::string_view(tag).substr(tag.empty() ? 0 : 1);
      if (tag.starts_with('W'))
        format.size.width = number(value, tag);
      else if (tag.starts_with('H'))
        format.size.height = number(value, tag);
      else if (tag.starts_with('F'))
        info_.fps = rate(value, tag);
      else if (tag.starts_with('C'))
        format.pixel = pixelFormat(value);
      else if (tag == "XCOLORRANGE=FULL")
        range = YuvRange::Full;
      else if (tag == "XCOLORRANGE=LIMITED")
        range = YuvRange::Limited;
    }
    format.encoding.range =
        range.value_or(format.pixel.model == ColorModel::Mono ? YuvRange::Full : YuvRange::Limited);
    validateFormatOf(file_.name(), format);
  }

  int number(std::string_view text, std::string_view tag) const {
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < 0)
      throw InputError("{}: '{}' in the Y4M header has a bad number", file_.name(), tag);
    return value;
  }

  /// "0:0" stands for an unknown rate.
  std::optional<Fraction> rate(std::string_view text, std::string_view tag) const {
    const size_t colon = text.find(':');
    const Fraction fps{number(text.substr(0, colon), tag),
                       colon == std::string_view::npos ? 1 : number(text.substr(colon + 1), tag)};
    return fps.numerator > 0 && fps.denominator > 0 ? std::optional(fps) : std::nullopt;
  }

  const PixelFormat& pixelFormat(std::string_view colorSpace) const {
    // These differ only in where the chroma samples sit.
    if (colorSpace == "420" || colorSpace == "420mpeg2" || colorSpace == "420paldv")
      colorSpace = "420jpeg";
    for (const PixelFormat& pixel : PixelFormat::all()) {
      if (!colorSpace.empty() && colorSpaceOf(pixel) == colorSpace)
        return pixel;
    }
    throw InputError(
        "{}: the Y4M colour space '{}' is not supported; convert it to mono, 4:2:0, 4:2:2 or 4:4:4, "
        "as with ffmpeg -pix_fmt yuv420p",
        file_.name(), colorSpace);
  }

  void readFrameHeader(std::string_view what) {
    constexpr std::string_view kMark = "FRAME";
    if (!kMark.starts_with(file_.peek(kMark.size())))
      throw InputError("{}: {} does not start with FRAME; the file is damaged, or its frames are not {}",
                       file_.name(), what, info_.format.describe());
    readLine(what);
  }

  /// Hops from frame to frame, so that a damaged file is refused before any work is done.
  std::optional<uint64_t> countFrames() {
    const std::optional<uint64_t> start = file_.remaining();
    if (!start)
      return std::nullopt;
    const size_t frameBytes = info_.format.byteSize();
    uint64_t count = 0;
    while (file_.remaining() > 0u) {
      const std::string what = fmt::format("frame {}", count++);
      readFrameHeader(what);
      file_.expect(frameBytes, what);
      file_.seekToRemaining(file_.remaining().value_or(0) - frameBytes);
    }
    file_.seekToRemaining(*start);
    return count;
  }

  InputFile file_;
  uint64_t index_ = 0;
};

}  // namespace

std::unique_ptr<FrameReader> makeY4mReader(InputFile file, int shift) {
  return std::make_unique<Y4mReader>(std::move(file), shift);
}

bool y4mHolds(const PixelFormat& pixel) {
  return !colorSpaceOf(pixel).empty();
}

std::string y4mHeader(const FrameFormat& format, Fraction fps) {
  return fmt::format("YUV4MPEG2 W{} H{} F{}:{} Ip A1:1 C{} XCOLORRANGE={}\n", format.size.width,
                     format.size.height, fps.numerator, fps.denominator, colorSpaceOf(format.pixel),
                     format.encoding.range == YuvRange::Full ? "FULL" : "LIMITED");
}

}  // namespace ispd
