#pragma once

#include "daemon/settings/setup.h"

// Checks settings against the next start, whose `source.size` a reload may have changed from that of
// `started`.

namespace ispd {

/// Files for another capture size may be right, and yet not suit the stream that runs.
Setup setupForReload(const config::Config& config, const StreamInfo& stream, const Setup& started,
                     int sensorVersion);

/// `change` is what was not done: "saved" or "reverted".
std::string refusalOf(std::string_view change, std::string_view cause);

/// Throws InputError if `config` does not suit a size that awaits a restart.
void checkAtNextSize(const config::Config& config, const Setup& now, const Setup& started,
                     std::string_view change);

}  // namespace ispd
