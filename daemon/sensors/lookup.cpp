#include "daemon/sensors/lookup.h"

#include <cstdlib>
#include <filesystem>

#include "daemon/sensors/live_profile.h"
#include "daemon/sensors/profile_file.h"
#include "daemon/sensors/tuning_files.h"
#include "daemon/sensors/unit_data.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

namespace fs = std::filesystem;

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// As libcamera looks, but in every pipeline's folder, the richest first.
std::optional<std::string> findInstalledTuning(const std::string& name) {
  const char* extra = std::getenv("LIBCAMERA_IPA_CONFIG_PATH");
  std::vector<std::string> roots = split(extra ? extra : "", ':');
  roots.insert(roots.end(),
               {"/etc/libcamera/ipa", "/usr/local/share/libcamera/ipa", "/usr/share/libcamera/ipa"});
  for (const fs::path root : roots) {
    for (const char* folder :
         {"rpi/pisp", "rpi/vc4", "raspberrypi", "softisp", "simple", "rkisp1", "mali-c55", "ipu3"}) {
      for (const char* extension : {".json", ".yaml"}) {
        if (const fs::path path = root / folder / (name + extension); isFile(path))
          return path;
      }
    }
  }
  return std::nullopt;
}

struct Chosen {
  ProfileFile profile;
  /// A tuning file is whole, so it takes the installed one's place.
  bool isTuning = false;
};

Chosen readAnyFormat(const std::string& path) {
  const config::Element document = config::readDocument(path);
  std::optional<Tuning> tuning = importTuning(document);
  if (!tuning) {
    ProfileFile profile = parseProfile(document);
    if (const std::optional<ProfileFile> unit = readUnitData(path))
      takeUnitData(profile, *unit);
    return {std::move(profile)};
  }
  log::writeOnce(log::Level::Info, fmt::format("tuning from {}; left unused: {}", path,
                                               tuning->unused.empty() ? "nothing" : join(tuning->unused)));
  // Its tables span the whole sensor, whose size only the file's name can tell.
  tuning->profile.shadingSize = SensorFacts::of(fs::path(path).filename().string()).size;
  return {std::move(tuning->profile), true};
}

ProfileFile installedTuning(const std::string& model, const PixelFormat& pixel) {
  std::vector<std::string> names{model, sensorModel(model)};
  if (pixel.model == ColorModel::Mono)
    names.insert(names.begin(), model + "_mono");
  for (const std::string& name : names) {
    try {
      if (const std::optional<std::string> path = findInstalledTuning(name))
        return readAnyFormat(*path).profile;
    } catch (const InputError& error) {
      // Nobody asked for this file, so it must not stop the camera.
      log::warnOnce("{}; going on without this tuning file", error.what());
    }
  }
  return {};
}

Chosen readChoice(const config::Setting& choice) {
  return config::withOrigin(choice.origin, [&]() -> Chosen {
    if (isFile(choice.value) || choice.value.find_first_of("/.") != std::string::npos)
      return readAnyFormat(choice.value);
    const std::string name = lowercase(choice.value);
    if (name == "auto")
      return {};
    const std::vector<std::string> models = SensorFacts::models();
    if (std::ranges::count(models, name.substr(0, name.find('_'))) == 0 && !findInstalledTuning(name) &&
        !findInstalledTuning(name + "_mono"))
      throw InputError("'{}' is neither a file nor a known sensor; {}", choice.value, suggest(name, models));
    return {{.model = name}};
  });
}

SensorProfile layeredProfile(const Chosen& top, const std::optional<config::Setting>& choice,
                             const StreamInfo& stream) {
  const auto& [chosen, isTuning] = top;
  if (!stream.format.isRaw()) {
    if (choice && lowercase(choice->value) != "auto")
      log::warnOnce("{}: {} is not raw, so the sensor profile is not used", choice->origin,
                    stream.format.pixel.name);
    return stream.sensor;
  }

  const std::string model = lowercase(chosen.model.empty() ? stream.sensorName : chosen.model);
  ProfileFile published;
  for (const std::string& name : {stream.sensorName, model}) {
    if (const int black = SensorFacts::of(name).blackLevel; black > 0)
      published.black.emplace().fill(static_cast<float>(black));
  }
  SensorProfile profile = published.over(stream.sensor, stream.format);
  if (!isTuning)
    profile = installedTuningFor(chosen, stream).over(std::move(profile), stream.format, stream.framing);
  return chosen.over(std::move(profile), stream.format, stream.framing);
}

}  // namespace

SensorProfile sensorProfileFor(const std::optional<config::Setting>& choice, const StreamInfo& stream) {
  return layeredProfile(choice ? readChoice(*choice) : Chosen{}, choice, stream);
}

SensorProfile configuredProfile(const config::Config& config, const StreamInfo& stream) {
  Chosen chosen = config.sensor ? readChoice(*config.sensor) : Chosen{};
  if (config.sensor && config.source.type != "file" && !isOfThisMachine(chosen.profile, config.sensor->value))
    takeUnitData(chosen.profile, {});
  const LiveProfile live = LiveProfile::read(config.liveProfile, stream);
  if (const std::optional<std::string> newer =
          config.sensor ? newerFileUnder(live, config.liveProfile, chosen.profile, config.sensor->value)
                        : std::nullopt)
    log::warnOnce(
        "{} is newer than the calibration in {}, which lies over it; remove that on the tuning page", *newer,
        config.liveProfile);
  live.layOver(chosen.profile);
  return layeredProfile(chosen, config.sensor, stream);
}

std::vector<std::string> profileFilesOf(const config::Config& config) {
  std::vector<std::string> files;
  if (config.sensor)
    files = {config.sensor->value, unitDataPath(config.sensor->value)};
  if (!config.liveProfile.empty())
    files.insert(files.end(), {config.liveProfile, unitDataPath(config.liveProfile)});
  return files;
}

ProfileFile installedTuningFor(const ProfileFile& profile, const StreamInfo& stream) {
  const std::string model = lowercase(profile.model.empty() ? stream.sensorName : profile.model);
  return model.empty() ? ProfileFile{} : installedTuning(model, stream.format.pixel);
}

ProfileFile chosenProfile(const config::Setting& choice) {
  return readChoice(choice).profile;
}

ControlFacts controlFactsFor(const std::optional<config::Setting>& choice) {
  if (!choice)
    return {};
  const ProfileFile chosen = readChoice(*choice).profile;
  return chosen.controls.over(SensorFacts::of(chosen.model).controls);
}

}  // namespace ispd
