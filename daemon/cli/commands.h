#pragma once

#include <array>
#include <optional>
#include <string>

#include "daemon/cli/options.h"

/// The subcommands, one a file. Each reports failure by throwing.
namespace ispd::cli {

struct ProcessOptions {
  std::string input;
  std::string output;
};

struct FlowOptions {
  std::array<std::string, 2> pictures;
  std::string output;
  std::optional<std::string> points;
  std::optional<std::string> residual;
};

struct CalibrateOptions {
  std::optional<std::string> input;
  std::string output;
  std::optional<std::string> report;
  std::optional<uint64_t> frames;
  /// Unchecked: "subject", "--corners", "--temperature" and "--gain".
  std::vector<config::Setting> settings;
};

struct TuneOptions {
  std::string instance;
  std::optional<std::string> socket;
  std::string listen = "127.0.0.1";
};

struct InspectOptions {
  std::string input;
  std::optional<std::string> sheet;
};

struct DevicesOptions {
  bool printConfig = false;
};

struct DoctorOptions {
  std::optional<std::string> report;
};

struct CtlOptions {
  std::string instance;
  std::optional<std::string> socket;
  std::string action;
  std::vector<std::string> arguments;
  bool json = false;
  bool lastSave = false;
  bool all = false;
  std::optional<uint64_t> frames;
  bool quiet = false;
};

struct BenchOptions {
  std::optional<uint64_t> frames;
  bool json = false;
  bool flow = false;
  bool autotune = false;
  std::optional<std::string> kernelFolder;
};

void process(const ProcessOptions& files, const ChainOptions& chain, const StreamOptions& options);
void run(const ChainOptions& chain, const StreamOptions& options);
void ctl(const CtlOptions& options);
std::vector<std::string> ctlActions();
void check(const ChainOptions& chain);
void flow(const FlowOptions& options, const ChainOptions& chain);
void calibrate(const CalibrateOptions& options, const ChainOptions& chain);
void tune(const TuneOptions& options);
void inspect(const InspectOptions& options, const ChainOptions& chain);
void devices(const DevicesOptions& options);
/// `ispd doctor`.
void diagnose(const DoctorOptions& options, const ChainOptions& chain);
void bench(const ChainOptions& chain, const BenchOptions& options);
/// Prints docs/stages.md.
void reference();
/// Prints config/ispd.schema.json.
void schema();
/// Writes config/sensors/.
void sensorProfiles(const std::string& folder);

}  // namespace ispd::cli
