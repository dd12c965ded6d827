#pragma once

#include <optional>
#include <string>

#include "daemon/cli/options.h"

/// The subcommands, one a file. Each reports failure by throwing.
namespace ispd::cli {

struct ProcessOptions {
  std::string input;
  std::string output;
};

struct DevicesOptions {
  bool printConfig = false;
};

struct BenchOptions {
  std::optional<uint64_t> frames;
  bool json = false;
};

void process(const ProcessOptions& files, const ChainOptions& chain, const StreamOptions& options);
void run(const ChainOptions& chain, const StreamOptions& options);
void check(const ChainOptions& chain);
void devices(const DevicesOptions& options);
void bench(const ChainOptions& chain, const BenchOptions& options);
/// Prints docs/stages.md.
void reference();

}  // namespace ispd::cli
