#pragma once

#include <memory>

#include "daemon/sources/source.h"

namespace ispd {

/// A sensor's raw frames, through libcamera.
std::unique_ptr<Source> makeLibcameraSource();

}  // namespace ispd
