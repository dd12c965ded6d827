#pragma once

#include <optional>
#include <string>

#include "daemon/config/config.h"
#include "daemon/files/frame_reader.h"

/// The settings of a source that hold without the source itself: format, size, stride, shift and fps.
namespace ispd::cli {

/// A source of no type, with those of them that `source` states.
config::Section layoutOf(const config::Section& source);
/// Puts a file in the place of the configuration's source.
void readFromFile(config::Config& config, const std::string& path);

struct SourceLayout {
  StatedLayout frame;
  std::optional<Fraction> fps;
};

/// Throws InputError for a bad value, or for any other setting.
SourceLayout parseLayout(const config::Section& source);
/// Of a source or a sink. Null if it is left to be chosen.
const PixelFormat* statedFormat(const config::Section& section);

}  // namespace ispd::cli
