#include "daemon/cli/commands.h"
#include "daemon/cli/stream.h"
#include "daemon/files/container.h"

namespace ispd::cli {

void process(const ProcessOptions& files, const ChainOptions& chain, const StreamOptions& options) {
  config::Config config = chain.loadFiles();
  // A file with a header states its own layout, which need not be the camera's.
  const bool headerless = containerByExtension(files.input) == Container::Headerless;
  config.source = headerless ? layoutOf(config.source) : config::Section{.name = config.source.name};
  config.source.type = "file";
  config.source.set({"path", files.input, "INPUT"});
  config.sinks = {{.type = "file", .settings = {{"path", files.output, "--output"}}}};
  chain.applyTo(config);
  stream(config, options, StreamMode::Batch);
}

}  // namespace ispd::cli
