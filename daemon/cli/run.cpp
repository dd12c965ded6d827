#include "daemon/cli/commands.h"
#include "daemon/cli/stream.h"

namespace ispd::cli {

void run(const ChainOptions& chain, const StreamOptions& options) {
  config::Config config = chain.loadFiles();
  chain.applyTo(config);
  stream(config, options, StreamMode::Live);
}

}  // namespace ispd::cli
