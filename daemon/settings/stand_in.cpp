#include "daemon/settings/stand_in.h"

#include "daemon/files/samples.h"
#include "daemon/settings/job.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

const config::Setting* stated(const config::Section& source, std::string_view key) {
  const config::Setting* setting = source.find(key);
  return setting && !setting->value.empty() && lowercase(setting->value) != "auto" ? setting : nullptr;
}

}  // namespace

StreamInfo standInStream(const config::Config& config) {
  std::vector<std::string> formats{"SRGGB10", "YUYV", "Y10"};
  // The larger one has room for any crop.
  std::vector<Size> sizes{kStandInSize, {10240, 10240}};
  StreamInfo stream{.isStandIn = true};
  if (const config::Setting* format = stated(config.source, "format"))
    formats = {format->value};
  if (const config::Setting* size = stated(config.source, "size"))
    sizes = {parseSize(size->value)};
  if (const config::Setting* fps = stated(config.source, "fps"))
    stream.fps = parseFraction(fps->value);

  const auto with = [&](const std::string& format, Size size) {
    const auto named = config.source.type == "file" ? PixelFormat::namedInFile : PixelFormat::named;
    stream.format = formatAsRead({.pixel = named(format), .size = size, .monoIsRaw = true});
    return stream;
  };
  for (const Size size : sizes) {
    for (const std::string& format : formats) {
      try {
        if (planChain(config, with(format, size)).plan.picture().model != ColorModel::Bayer)
          return stream;
      } catch (const InputError&) {
        continue;
      }
    }
  }
  return with(formats.front(), sizes.front());
}

}  // namespace ispd
