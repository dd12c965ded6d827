#pragma once

#include <string_view>
#include <utility>

#include "isp/base/param.h"
#include "isp/image/pixel_format.h"

namespace ispd {

/// For a source that reads all of its settings when it is opened.
inline Params allRebuilding(Params params) {
  for (Param& param : params)
    param = std::move(param).rebuilds();
  return params;
}

/// What a `format` setting names; null for "auto". Throws InputError.
inline const PixelFormat* formatUnlessAuto(std::string_view name) {
  return name.empty() || name == "auto" ? nullptr : &PixelFormat::named(name);
}

}  // namespace ispd
