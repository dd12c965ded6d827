#include "daemon/stream/next_start.h"

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

/// The stream after a restart, if a reload has changed `source.size`.
std::optional<StreamInfo> resizedStream(const config::Config& config, StreamInfo stream,
                                        const Setup& started) {
  // Auto, or no size, is the source's default. A camera's or a file's cannot be known yet.
  config::Section source = config.source;
  std::erase_if(source.settings, [](const config::Setting& setting) {
    return setting.key == "size" && lowercase(setting.value) == "auto";
  });
  const std::vector<SectionState> states = statesOf({.source = source}, stream.format);
  const SectionState::Value* size = findValue(states, "source.size");
  const SectionState::Value* before = started.value("source.size");
  if (!size || size->param.get() == "auto" || (before && before->param.get() == size->param.get()))
    return std::nullopt;
  const Size next = parseSize(size->param.get());
  if (next == stream.format.size)
    return std::nullopt;
  stream.format.size = next;
  stream.format.stride = 0;
  return stream;
}

}  // namespace

Setup setupForReload(const config::Config& config, const StreamInfo& stream, const Setup& started,
                     int sensorVersion) try {
  return Setup::make(config, stream, sensorVersion);
} catch (const InputError& error) {
  const std::optional<StreamInfo> resized = resizedStream(config, stream, started);
  if (!resized)
    throw;
  // If they do not suit that size either, this says why.
  Setup::make(config, *resized);
  throw InputError("{}; the new source.size needs a restart, and until then the files must suit {}",
                   error.what(), toString(stream.format.size));
}

std::string refusalOf(std::string_view change, std::string_view cause) {
  return fmt::format("nothing was {}, since the next start would fail with {}", change, cause);
}

void checkAtNextSize(const config::Config& config, const Setup& now, const Setup& started,
                     std::string_view change) {
  if (const std::optional<StreamInfo> resized = resizedStream(config, now.stream, started))
    config::withOrigin(refusalOf(change, "the new source.size"), [&] { Setup::make(config, *resized); });
}

}  // namespace ispd
