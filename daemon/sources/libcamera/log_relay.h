#pragma once

#include <iosfwd>

namespace ispd {

/// Takes libcamera's log. It repeats itself at every retry, so each error is shown once, and the rest is
/// shown only among the debug messages.
std::ostream& libcameraLogRelay();

}  // namespace ispd
