#pragma once

#include <memory>

#include "daemon/sources/source.h"

namespace ispd {

std::unique_ptr<Source> makeV4l2Source();

}  // namespace ispd
