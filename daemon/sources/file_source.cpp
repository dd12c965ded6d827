#include <algorithm>
#include <filesystem>

#include "daemon/files/encoding_choice.h"
#include "daemon/files/frame_reader.h"
#include "daemon/files/paths.h"
#include "daemon/files/sample_depth.h"
#include "daemon/sources/registry.h"
#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

/// The file itself, or those of its sequence from the lowest number up to the first gap.
std::vector<std::string> filesNamedBy(const std::string& path) {
  const auto pattern = SequencePattern::parse(path);
  std::error_code ignored;
  if (!pattern || std::filesystem::exists(path, ignored))
    return {path};
  const std::vector<uint64_t> numbers = pattern->existing();
  if (numbers.empty())
    throw InputError("the sequence {} has no files: there is none named like {}", path, pattern->path(1));
  std::vector<std::string> files;
  for (uint64_t number : numbers) {
    if (const uint64_t expected = numbers[0] + files.size(); number != expected) {
      log::warning("{} is missing, so the sequence ends before it; {} later files are left out",
                   pattern->path(expected), numbers.size() - files.size());
      break;
    }
    files.push_back(pattern->path(number));
  }
  return files;
}

bool isStream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_other(path, ignored);
}

class FileSource : public Source {
public:
  Params params() override {
    return allRebuilding({
        {"path", &path_, "A file, a sequence such as in%04d.png, or - for standard input."},
        {"loop", &loop_, "Start again at the end."},
        {"format", &format_, "The pixel format of a headerless file, or of the mosaic in a grey picture."},
        {"size", &layout_.size, "The frame size of a headerless file."},
        {"stride", &layout_.stride, Range{0, 1 << 20},
         "Bytes between the rows of a headerless file; 0 for no padding."},
        {"shift", &layout_.shift, Range{0, 8}, "Bits to move each 16-bit sample right."},
        {"offset", &layout_.offset, Range{0, 1 << 30}, "Bytes of header to skip before the first frame."},
        {"upright", &layout_.upright, "Turn and crop a JPEG, PNG or DNG as its file says."},
        {"fps", &fps_, "Frames a second; auto is the file's own rate, or else 30."},
        encoding_.matrixParam("The matrix of YUV input; auto is BT.601, but BT.709 for Y4M in HD."),
        encoding_.rangeParam(
            "The range of YUV or grey input; auto is the file's own, or else limited for YUV."),
    });
  }

  StreamInfo open() override {
    if (path_.empty())
      throw InputError("a file source needs a path");
    if (loop_ && isStream(path_))
      throw InputError("cannot loop {}: a pipe can be read only once; save it to a file first",
                       path_ == "-" ? "standard input" : path_);
    layout_.pixel = format_.empty() || format_ == "auto" ? nullptr : &PixelFormat::namedInFile(format_);
    files_ = filesNamedBy(path_);
    fileIndex_ = 0;
    reader_ = openFrameReader(files_[0], layout_);

    const FileInfo& info = reader_->info();
    stored_ = info.format;
    StreamInfo stream{.format = stored_,
                      .sensor = info.sensor,
                      .presentation = info.presentation,
                      .framing = info.framing,
                      .blanked = info.blanked};
    stream.matrixIsGuessed = info.matrixIsGuessed && encoding_.matrix == EncodingChoice::MatrixChoice::Auto;
    stream.format.encoding = encoding_.over(stored_.encoding);
    stream.fps = fps_.value_or(info.fps.value_or(stream.fps));
    if (!loop_)
      stream.frameCount = files_.size() > 1 ? files_.size() : info.frameCount;
    periodNs_ = 1e9 / stream.fps.value();
    checkFitsSequence();
    return stream;
  }

  std::optional<FrameMetadata> read(std::span<uint8_t> frame) override {
    frame = frame.first(stored_.byteSize());
    FrameMetadata metadata;
    while (!reader_->read(frame)) {
      if (fileIndex_ + 1 == files_.size() && !loop_)
        return std::nullopt;
      fileIndex_ = (fileIndex_ + 1) % files_.size();
      metadata.afterGap = fileIndex_ == 0;
      reader_ = openFrameReader(files_[fileIndex_], layout_);
      checkFitsSequence();
    }
    depthCheck_.inspect(stored_, frame);
    metadata.exposureMs = reader_->taken().exposureMs;
    metadata.analogueGain = reader_->taken().analogueGain;
    metadata.sensor = reader_->taken().sensor;
    metadata.wallClockNs = reader_->taken().wallClockNs;
    metadata.afterGap |= reader_->taken().afterGap;
    metadata.sequence = sequence_++;
    // A header can state a rate so low that the time overflows.
    constexpr double kLatestNs = 9e18;
    metadata.timestampNs = static_cast<int64_t>(std::min(metadata.sequence * periodNs_ + 0.5, kLatestNs));
    return metadata;
  }

private:
  void checkFitsSequence() const {
    const FileInfo& info = reader_->info();
    if (info.format != stored_)
      throw InputError("{} holds {}, but {} held {}; all frames must be alike{}", files_[fileIndex_],
                       info.format.describe(), files_[0], stored_.describe(),
                       info.format.size.area() == stored_.size.area() && layout_.upright && !layout_.pixel
                           ? ". If the camera was turned between them, give --set source.upright=false"
                           : "");
    if (files_.size() > 1 && info.frameCount != 1u)
      throw InputError("{} holds more than one frame, but a sequence has one in each file",
                       files_[fileIndex_]);
  }

  std::string path_;
  bool loop_ = false;
  std::string format_;
  StatedLayout layout_;
  std::optional<Fraction> fps_;
  EncodingChoice encoding_;

  std::vector<std::string> files_;
  size_t fileIndex_ = 0;
  std::unique_ptr<FrameReader> reader_;
  FrameFormat stored_;
  double periodNs_ = 0;
  uint64_t sequence_ = 0;
  SampleDepthCheck depthCheck_;
};

}  // namespace

std::unique_ptr<Source> makeFileSource() {
  return std::make_unique<FileSource>();
}

}  // namespace ispd
