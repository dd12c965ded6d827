#include <filesystem>
#include <fstream>

#include "daemon/cli/commands.h"
#include "daemon/cli/run_layers.h"
#include "daemon/config/loader.h"
#include "daemon/doctor/bug_report.h"
#include "daemon/doctor/checks.h"
#include "daemon/files/output_file.h"
#include "daemon/files/paths.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/job.h"
#include "isp/base/log.h"
#include "isp/base/printable.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

using doctor::Finding;

constexpr std::chrono::seconds kDevicePatience{60};
/// A small board takes minutes to compile the kernels.
constexpr std::chrono::minutes kChainPatience{20};
constexpr const char* kSeeKernelLog = "see what dmesg says";
constexpr std::string_view kFirstHeading = "# Versions";

/// Each line printable, after `indent`.
std::string printableLines(std::string_view text, std::string_view indent = "") {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines += fmt::format("{}{}\n", indent, printable(line));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

/// Prints each finding as it comes, and keeps it for the report.
class Findings {
public:
  void add(const std::string& subject, const Finding& finding) {
    static constexpr std::array kVerdicts{"works", "FAILS", "skipped"};
    const std::string lines =
        fmt::format("{:<9}{}: {}\n{}", kVerdicts.at(static_cast<size_t>(finding.verdict)), printable(subject),
                    printable(finding.text), printableLines(finding.logged, "           "));
    fmt::print("{}", lines);
    flushStandardOutput();
    text_ += lines;
    if (finding.verdict == Finding::Verdict::Fails)
      failed_.push_back(subject);
  }

  const std::string& text() const { return text_; }
  const std::vector<std::string>& failed() const { return failed_; }

private:
  std::string text_;
  std::vector<std::string> failed_;
};

/// Even listing devices runs their drivers' code.
Finding printedBy(const std::function<void()>& print) {
  const auto run = [&] {
    print();
    return Finding{};
  };
  return doctor::isolate({run, kDevicePatience, kSeeKernelLog});
}

/// What `ispd devices --print-config` gives, without the stand-ins for what it does not find.
config::Config configurationOfDevices(Findings& findings) {
  Finding survey = printedBy([] { devices({.printConfig = true}); });
  if (survey.verdict != Finding::Verdict::Works) {
    findings.add("devices", survey);
    return {};
  }
  config::Config config = config::mergeLayers({config::parseDocument(survey.printed, "ispd devices")});
  std::erase_if(config.sinks, [](const config::Section& sink) { return sink.type == "file"; });
  if (config.source.type == "simulated") {
    config.source.type.clear();
    survey.verdict = Finding::Verdict::Fails;
    survey.text = "there is no camera that ispd can read; check its cable and overlay, and what dmesg says";
  } else if (config.sinks.empty()) {
    survey.verdict = Finding::Verdict::Skipped;
    survey.text = "there is a camera, but no loopback and no free screen to try";
  } else {
    survey.text = "there is a camera, and a place to show it";
  }
  findings.add("devices", survey);
  return config;
}

void examine(const config::Config& config, bool fromFile, Findings& findings) {
  const auto tryAlone = [&](const std::string& subject, const std::function<Finding()>& run) {
    findings.add(subject, doctor::isolate({run, kDevicePatience, kSeeKernelLog}));
  };
  if (fromFile)
    tryAlone("configuration", [&] { return doctor::checkConfiguration(config); });
  // What a check logs is shown only once it has ended.
  log::info("trying the chain; the first time, its kernels can take minutes to compile");
  findings.add(
      "chain",
      doctor::isolate({[&] { return doctor::checkChain(config.compute); }, kChainPatience,
                       "update the GPU's driver, or name another of 'ispd devices' in compute.device"}));
  if (doctor::serviceIsRunning())
    tryAlone("running ispd", doctor::checkService);
  if (fromFile || !config.source.type.empty()) {
    tryAlone(std::string(trim("source " + config.source.type)),
             [&] { return doctor::checkSource(config, doctor::serviceIsRunning()); });
  }
  for (const config::Section& sink : config.sinks)
    tryAlone("sink " + sink.label(),
             [&] { return doctor::checkSink(config, sink, doctor::serviceIsRunning()); });
}

std::string bugReport(const config::Config& config, const Findings& findings) {
  const auto textOf = [](const Finding& finding) { return finding.printed + finding.logged + finding.text; };
  const std::string text = fmt::format(
      "{}\n\nispd:   {}\n{}\n# Findings\n\n{}\n# Settings\n\n{}\n# Devices\n\n{}\n# Media "
      "graphs\n\n{}",
      kFirstHeading, ISPD_VERSION, doctor::describeSystem(), findings.text(),
      doctor::describeSettings(config), textOf(printedBy([] { devices({}); })),
      textOf(printedBy([] { fmt::print("{}", doctor::describeMediaGraphs()); })));
  return printableLines(doctor::withoutSerialNumbers(text, doctor::serialNumbers()));
}

void refuseToOverwrite(const config::Config& config, const std::string& report) {
  const config::Setting* input = config.source.find("path");
  const config::Setting output{"path", report, "--output"};
  refuseOverlaps(input ? std::vector{input->value} : std::vector<std::string>{}, config.filesWithTuning(),
                 {output});
  for (const config::Section& sink : config.sinks) {
    if (const config::Setting* path = sink.find("path"))
      refuseOverlaps({}, {}, {*path, output});
  }
  // A faulty configuration does not tell all the files that it uses, such as a lens's calibration.
  std::error_code absent;
  if (!std::filesystem::is_regular_file(report, absent) || namesDescriptor(report) ||
      std::filesystem::is_empty(report, absent))
    return;
  std::string start(kFirstHeading.size(), '\0');
  std::ifstream(report).read(start.data(), std::ssize(start));
  if (start != kFirstHeading)
    throw InputError("--output: writing {} would overwrite a file that is no report; choose another path",
                     report);
}

}  // namespace

void diagnose(const DoctorOptions& options, const ChainOptions& chain) {
  Findings findings;
  config::Config config = chain.configPath ? chain.loadFiles() : configurationOfDevices(findings);
  chain.applyTo(config);
  try {
    if (chain.configPath)
      config = readLayers(chain).merged();
  } catch (const InputError& error) {
    findings.add("saved tuning", {Finding::Verdict::Fails, error.what()});
    config.savedTuning = SavedTuning::forConfiguration(chain.configPath.value_or("")).path();
  }
  // Bad usage is no finding.
  config::makeDeviceRequest(config.compute);
  std::optional<OutputFile> report;
  if (options.report) {
    refuseToOverwrite(config, *options.report);
    report.emplace(*options.report);
  }

  examine(config, chain.configPath.has_value(), findings);
  if (report) {
    report->write(bugReport(config, findings));
    report->commit();
  }
  if (!findings.failed().empty())
    throw Error("these fail: {}", join(findings.failed()));
}

}  // namespace ispd::cli
