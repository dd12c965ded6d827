#pragma once

#include "daemon/cli/options.h"

namespace ispd::cli {

enum class StreamMode {
  /// As fast as it goes. A signal is a failure, since the output would be incomplete.
  Batch,
  /// At the source's rate. A signal is the usual way to end.
  Live,
};

/// Takes a configuration from its checks to its finished files.
void stream(const config::Config& config, const StreamOptions& options, StreamMode mode);

}  // namespace ispd::cli
