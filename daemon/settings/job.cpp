#include "daemon/settings/job.h"

#include "daemon/files/paths.h"
#include "daemon/sensors/lookup.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/privacy.h"
#include "daemon/settings/saved_effects.h"
#include "daemon/settings/setup.h"
#include "daemon/settings/stand_in.h"
#include "daemon/sinks/playback.h"
#include "daemon/sinks/shared/stream_names.h"
#include "isp/stages/registry.h"

namespace ispd {
namespace {

using config::Setting;
using config::withOrigin;

PlannedChain planStages(const config::Config& config, const FrameFormat& input, const SensorProfile& sensor,
                        LensFiles lenses, const Polygons& blanked) {
  std::vector<config::Section> stages = config.chain(defaultStages(input));
  const std::string configuration = config.files.empty() ? "" : config.files.front();
  Plan plan(
      input, sensor, config::makeChain(stages, lenses, configuration),
      {.motion = config::makeMotionSettings(config.motion), .masks = masksOver(config.privacy, blanked)});
  return {std::move(stages), std::move(plan), std::move(lenses), configuration};
}

std::vector<Output> makeOutputs(const config::Config& config) {
  std::vector<Output> outputs;
  StreamNames streams;
  for (const config::Section& section : config.sinks) {
    if (std::unique_ptr<Sink> sink = config::makeSink(section)) {
      streams.add(section);
      outputs.push_back({section, std::move(sink)});
    }
  }
  if (outputs.empty())
    throw InputError("{}: no sink is enabled; add one, such as 'sinks: [{{type: file, path: out.y4m}}]'",
                     config.files.empty() ? "--set" : config.files.front());
  return outputs;
}

}  // namespace

void refuseOverlaps(const std::vector<std::string>& inputs, const std::vector<std::string>& configurations,
                    const std::vector<Setting>& paths) {
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    const auto refuse = [&](std::string_view what, const std::string& other) {
      throw InputError("{}: writing {} would overwrite {} {}; choose another path", path->origin, path->value,
                       what, other);
    };
    for (const std::string& input : inputs) {
      if (overlaps(input, path->value))
        refuse("the input", input);
    }
    for (const std::string& file : configurations) {
      if (overlaps(file, path->value))
        refuse("the configuration", file);
    }
    for (auto earlier = paths.begin(); earlier != path; ++earlier) {
      if (samePlace(earlier->value, path->value) || overlaps(earlier->value, path->value))
        refuse("the other output", earlier->value);
    }
  }
}

PlannedChain planChain(const config::Config& config, const StreamInfo& stream) {
  checkMasksFit(config.privacy, stream);
  return planChain(config, stream.format, configuredProfile(config, stream), {}, stream.blanked);
}

PlannedChain planChain(const config::Config& config, const FrameFormat& input, const SensorProfile& sensor,
                       const LensFiles& lenses, const Polygons& blanked) {
  return blamingSavedValues(
      config, [&](const config::Config& tried) { return planStages(tried, input, sensor, lenses, blanked); });
}

Job prepareJob(const config::Config& config, const std::vector<Setting>& otherOutputs, SourceUse use) {
  if (config.source.type.empty())
    throw InputError("{}: 'source' is missing; add one, such as 'source: {{type: simulated}}'",
                     config.files.at(0));
  compute::DeviceRequest device = config::makeDeviceRequest(config.compute);
  const ExposureSettings exposure = config::makeExposureSettings(config.exposure);
  std::unique_ptr<Source> source = config::makeSource(config.source, config.sensor);
  std::vector<Output> outputs = makeOutputs(config);

  std::vector<Setting> paths;
  for (const Output& output : outputs) {
    if (const Setting* path = output.section.find("path"))
      paths.push_back(*path);
  }
  paths.insert(paths.end(), otherOutputs.begin(), otherOutputs.end());
  const Setting* input = config.source.find("path");
  std::vector<std::string> configurations = config.filesWithTuning();
  for (std::string& path : profileFilesOf(config))
    configurations.push_back(std::move(path));
  refuseOverlaps(input ? std::vector{input->value} : std::vector<std::string>{}, configurations, paths);

  StreamInfo stream;
  std::string absence;
  try {
    if (use == SourceUse::Open)
      stream = withOrigin(config.source.origin, [&] { return source->open(); });
    else
      source.reset();
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    if (!source->isCamera())
      throw;
    source.reset();
    absence = error.what();
  }
  if (!source)
    stream = withOrigin(config.source.origin, [&] { return standInStream(config); });

  checkMasksFit(config.privacy, stream);
  const SensorProfile sensor = configuredProfile(config, stream);
  PictureInfo picture;
  PlannedChain chain = blamingSavedValues(config, [&](const config::Config& tried) {
    PlannedChain planned = planStages(tried, stream.format, sensor, {}, stream.blanked);
    for (const auto& [name, lens] : planned.lenses) {
      if (!lens.path.empty())
        refuseOverlaps({}, {lens.path}, paths);
    }
    picture = planned.plan.picture();
    if (!source && !config.source.find("size") && picture.size.area() > 16 * kStandInSize.area())
      picture.size = kStandInSize;
    for (Output& output : outputs) {
      withOrigin(output.section.origin, [&] {
        output.format = output.sink->negotiate(stream, picture);
        noteGuessedMatrix(stream, output.format.frame);
        planned.plan.addOutput(output.format);
      });
    }
    return planned;
  });
  // Only a setup checks these sections.
  if (!config.dayNight.settings.empty() || !config.focus.settings.empty())
    Setup::make(config, stream);
  return {config, std::move(device), exposure, std::move(source), std::move(absence),
          stream, std::move(chain),  picture,  std::move(outputs)};
}

}  // namespace ispd
