#include <algorithm>
#include <filesystem>

#include "daemon/calibration/known_levels.h"
#include "daemon/calibration/procedure.h"
#include "daemon/calibration/profile_update.h"
#include "daemon/cli/calibrate_gain.h"
#include "daemon/cli/calibrate_source.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/source_layout.h"
#include "daemon/files/picture.h"
#include "daemon/sensors/lookup.h"
#include "daemon/sensors/profile_file.h"
#include "daemon/sensors/unit_data.h"
#include "daemon/settings/job.h"
#include "daemon/settings/privacy.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

namespace fs = std::filesystem;

/// The command's own options, checked.
struct CalibrateRequest : CalibrationRequest {
  bool isGain = false;
  std::string report;

  explicit CalibrateRequest(const CalibrateOptions& options) {
    enum class Word { Gain, Dark, Flat, Chart } word{};
    std::vector<float> numbers;
    const Params params{{"subject", &word, {"gain", "dark", "flat", "chart"}, ""},
                        {"--corners", &numbers, {8, 8}, {-1e6, 1e6}, ""},
                        {"--temperature", &kelvin, kKelvins, ""},
                        {"--gain", &gain, {1, 1024}, ""}};
    for (const config::Setting& setting : options.settings)
      config::withOrigin(setting.key, [&] { findParam(params, setting.key).set(setting.value); });
    isGain = word == Word::Gain;
    subject = word == Word::Chart ? Subject::Chart : word == Word::Flat ? Subject::Flat : Subject::Dark;
    frames = options.frames.value_or(frames);
    const auto refuse = [&](bool misplaced, std::string_view option) {
      if (misplaced)
        throw InputError("'calibrate {}' has no use for {}; leave it out", params.front().get(), option);
    };
    refuse(subject != Subject::Chart && !numbers.empty(), "--corners");
    refuse(subject == Subject::Dark && kelvin, "--temperature");
    refuse(isGain && gain, "--gain");
    refuse(isGain && options.report, "--report");
    if (!numbers.empty())
      corners = {{{numbers[0], numbers[1]},
                  {numbers[2], numbers[3]},
                  {numbers[4], numbers[5]},
                  {numbers[6], numbers[7]}}};

    if (options.output == "-")
      throw InputError("--output: the profile is read as well as written, so it must be a file");
    fs::path profile = fs::path(options.output).replace_extension();
    profile.replace_extension(fs::path(options.output).extension());
    if (std::error_code ignored; unitDataPath(profile) == options.output && fs::exists(profile, ignored))
      throw InputError("--output: {0} is the unit's file of {1}; give {1}, and both are written",
                       options.output, profile.string());
    report = options.report.value_or(fmt::format(
        "{}-{}.png", fs::path(options.output).replace_extension().string(), params.front().get()));
    config::withOrigin("--report", [&] { checkPictureFormat(report, PixelFormat::named("RGB24")); });
  }
};

config::Config makeConfig(const CalibrateOptions& options, const ChainOptions& chain) {
  config::Config config = chain.loadFiles();
  if (options.input)
    readFromFile(config, *options.input);
  else if (config.source.type.empty())
    throw InputError(
        "there is nothing to calibrate from; name a raw file, or give -c a configuration with a camera");
  else if (chain.configPath)
    takeSavedMasks(config, SavedTuning::forConfiguration(*chain.configPath));
  chain.applyTo(config);
  return config;
}

/// Loads the profile to add to, and points `config.sensor` at it if it exists.
ProfileFile openProfile(config::Config& config, const std::string& path) {
  std::error_code ignored;
  const auto resolved = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(name), ignored);
  };
  // A configuration may name the profile before it exists, and then the name is relative to it.
  if (const auto& sensor = config.sensor;
      sensor && (resolved(sensor->value) == resolved(path) ||
                 resolved(fs::path(sensor->origin).parent_path() / sensor->value) == resolved(path)))
    config.sensor.reset();
  if (!fs::is_regular_file(path, ignored) || fs::is_empty(path, ignored)) {
    ProfileFile profile = config.sensor ? chosenProfile(*config.sensor) : ProfileFile{};
    if (config.sensor && hasUnitData(profile))
      log::warning(
          "the hot pixels and column offsets of {} are one unit's, and are not copied; 'calibrate dark' "
          "measures this one's",
          config.sensor->value);
    takeUnitData(profile, {});
    return profile;
  }

  ProfileFile profile = readProfile(path);
  if (config.sensor && config.sensor->layer == config::kCommandLineLayer &&
      lowercase(config.sensor->value) != profile.model)
    log::warning("--sensor only starts a new profile; adding to {} as it is", path);
  config.sensor = {"sensor", path, "--output"};
  return profile;
}

/// Returns the lines that say what was written.
std::string saveProfile(const std::string& path, const ProfileFile& profile, bool measuredUnit) {
  const std::optional<std::string> unit = writeProfileAndUnit(path, profile, measuredUnit);
  return fmt::format("profile: {}\n{}", path,
                     unit ? fmt::format("this unit's own data, not for other cameras: {}\n", *unit) : "");
}

void calibrateGain(const CalibrateOptions& options, const config::Config& config, ProfileFile& profile) {
  const MeasuredControls measured = measureCamera(config, options.frames);
  profile.controls = measured.facts.over(profile.controls);
  const std::string written = saveProfile(options.output, profile, false);
  fmt::print("{}\n{}", join(measured.findings, "\n"), written);
}

}  // namespace

void calibrate(const CalibrateOptions& options, const ChainOptions& chain) {
  const CalibrateRequest request(options);
  config::Config config = makeConfig(options, chain);
  const config::Setting* input = config.source.find("path");
  refuseOverlaps(input ? std::vector{input->value} : std::vector<std::string>{}, config.filesWithTuning(),
                 {{"path", options.output, "--output"},
                  {"path", unitDataPath(options.output), "--output"},
                  {"path", request.report, "--report"}});
  ProfileFile profile = openProfile(config, options.output);
  if (request.isGain)
    return calibrateGain(options, config, profile);

  // Tables are measured as the sensor lies, and a chart's corners are given as a viewer shows it.
  if (config.source.type == "file" && request.subject != CalibrationRequest::Subject::Chart)
    config.source.set({"upright", "false", "calibrate"});
  CalibrationSource source(config);
  // A chart's report shows part of the scene. For the other subjects the lens is covered.
  if (request.subject == CalibrationRequest::Subject::Chart && !options.input)
    source.applyMasks(config.privacy);
  SensorProfile known = sensorProfileFor(config.sensor, source.stream());
  const SensorProfile stated = applyLevels(config, source.stream().format, known);
  calibration::Calibration result = measureSubject(request, source, known);
  if (stated.blackLevel) {
    result.found.blackLevel = stated.blackLevel;
    result.findings.emplace_back("black level stored: that of --set");
  }
  result.found.whiteLevel = stated.whiteLevel;

  addToProfile(profile, result, source.stream());
  // A file may have come from any camera, and its profile may be on its way there.
  if (result.replacesHotPixels)
    profile.machine = config.source.type == "file" ? "" : thisMachine();
  config::withOrigin(options.report ? "--report" : "--output",
                     [&] { writePicture(request.report, result.picture.view()); });
  const std::string written = saveProfile(options.output, profile, result.replacesHotPixels);
  for (const std::string& warning : result.warnings)
    log::write(log::Level::Warning, warning);
  fmt::print("{}\n{}: {:.1f} before, {:.1f} after\n{}report: {}\n", join(result.findings, "\n"),
             result.errorName, result.errorBefore, result.errorAfter, written, request.report);
}

}  // namespace ispd::cli
