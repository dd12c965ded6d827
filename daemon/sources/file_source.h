#pragma once

#include <memory>

#include "daemon/sources/source.h"

namespace ispd {

/// Frames from a file, a numbered sequence or a pipe, as fast as they are asked for.
std::unique_ptr<Source> makeFileSource();

}  // namespace ispd
