#include "daemon/files/recording.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "daemon/base/json_line.h"
#include "daemon/base/stream_json.h"
#include "daemon/config/loader.h"
#include "daemon/files/container.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;
/// A frame's line is padded to this, so that the file's length tells how many frames there are.
constexpr size_t kFrameLineBytes = 256;

Json valuesOf(const Json& section) {
  Json values = Json::object();
  for (const Json& param : section.at("params"))
    values[param.at("name").get<std::string>()] = param.at("value");
  return values;
}

/// All of the header but the stream.
Json settingsOf(const Json& sections) {
  Json header{{"stages", Json::array()}, {"motion", Json::object()}, {"exposure", Json::object()}};
  for (const Json& section : sections) {
    const std::string name = section.at("name");
    if (section.at("kind") == "stage")
      header["stages"].push_back(
          {{"name", name}, {"type", section.at("type")}, {"values", valuesOf(section)}});
    else if (name == "privacy" || name == "motion" || name == "exposure" || name == "day_night")
      header[name] = valuesOf(section);
  }
  return header;
}

/// Runs `read`, and blames the file for whatever is wrong.
template <typename Read>
auto readingFrom(const InputFile& file, Read read) {
  try {
    return config::withOrigin(file.name(), read);
  } catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", file.name(), reasonOf(error));
  }
}

std::string readHeaderLine(InputFile& file) {
  constexpr size_t kLongest = size_t{16} << 20;
  std::string line;
  for (std::optional<char> next; (next = file.get()) != '\n'; line += *next) {
    if (!next || line.size() == kLongest)
      throw InputError("the recording's header is truncated or damaged");
  }
  return line;
}

Json readHeader(InputFile& file) {
  const std::string version = readHeaderLine(file).substr(kRecordingMagic.size(), 16);
  if (version != std::to_string(kVersion))
    throw InputError("the recording is of version {}, and this ispd reads version {}", version, kVersion);
  return fromLine(readHeaderLine(file));
}

FileInfo infoOf(const Json& header) {
  const StreamInfo stream = streamFromJson(header.at("stream"));
  return {.format = stream.format,
          .fps = stream.fps,
          .sensor = stream.sensor,
          .blanked = unionOf(stream.blanked,
                             parsePolygons(header.value("privacy", Json::object()).value("masks", "[]")))};
}

class RecordingReader : public FrameReader {
public:
  explicit RecordingReader(InputFile file) : file_(std::move(file)) {
    info_ = readingFrom(file_, [&] { return infoOf(readHeader(file_)); });
    const size_t frameBytes = kFrameLineBytes + info_.format.byteSize();
    file_.expect(frameBytes, "frame 0");
    if (const std::optional<uint64_t> length = file_.remaining())
      info_.frameCount = *length / frameBytes;
    else
      log::warnOnce("a recording's own chain is not read from a pipe; to use it, save the recording first");
  }

  bool read(std::span<uint8_t> frame) override {
    std::array<uint8_t, kFrameLineBytes> line{};
    const size_t got = file_.read(line);
    if (got < line.size() || file_.read(frame) < frame.size()) {
      if (frames_ == 0)
        throw InputError("{} is truncated: it holds no whole frame", file_.name());
      if (got > 0)
        log::warnOnce("{} was cut short, and ends after {} whole frames", file_.name(), frames_);
      return false;
    }
    taken_ =
        readingFrom(file_, [&] { return metadataFromJson(fromLine(std::string(line.begin(), line.end()))); });
    ++frames_;
    return true;
  }

private:
  InputFile file_;
  uint64_t frames_ = 0;
};

}  // namespace

RecordingWriter::RecordingWriter(const std::string& path, const StreamInfo& stream, const Json& sections)
    : file_(path), format_(stream.format) {
  Json header = settingsOf(sections);
  header["stream"] = toJson(stream);
  file_.write(fmt::format("{}{}\n{}\n", kRecordingMagic, kVersion, toLine(header)));
}

void RecordingWriter::add(const FrameView& frame) {
  if (*frame.format != format_)
    throw Error("the camera changed from {} to {}, and {} can hold only one format", format_.describe(),
                frame.format->describe(), file_.name());
  file_.write(fmt::format("{:<{}}\n", toJson(frame.metadata).dump(), kFrameLineBytes - 1));
  file_.write(frame.bytes.first(format_.byteSize()));
  file_.checkpoint();
  empty_ = false;
}

void RecordingWriter::finish() {
  if (empty_)
    throw Error("no frame came, so {} was not written", file_.name());
  file_.commit();
}

bool replayAlike(const Json& sections, const Json& others) {
  return settingsOf(sections) == settingsOf(others);
}

std::unique_ptr<FrameReader> makeRecordingReader(InputFile file) {
  return std::make_unique<RecordingReader>(std::move(file));
}

config::Config recordedConfig(const std::string& path) {
  config::Config config;
  if (std::error_code ignored; path == "-" || !std::filesystem::is_regular_file(path, ignored))
    return config;
  InputFile file(path);
  if (containerByMagic(file.peek(kLongestMagic)) != Container::Recording)
    return config;

  const auto fill = [&](config::Section& section, const Json& values) {
    section.origin = path;
    for (const auto& item : values.items())
      section.set({item.key(), item.value().get<std::string>(), path, 0});
  };
  readingFrom(file, [&] {
    const Json header = readHeader(file);
    fill(config.motion, header.at("motion"));
    fill(config.exposure, header.at("exposure"));
    fill(config.dayNight, header.value("day_night", Json::object()));
    std::vector<config::Section>& stages = config.stages.emplace();
    if (header.at("stages").size() > config::kLongestList)
      throw InputError("too many stages; the limit is {}", config::kLongestList);
    for (const Json& stage : header.at("stages")) {
      config::Section& section = stages.emplace_back();
      stage.at("type").get_to(section.type);
      if (stage.at("name") != section.type)
        stage.at("name").get_to(section.name);
      fill(section, stage.at("values"));
    }
  });
  return config;
}

}  // namespace ispd
