#include "daemon/cli/bench_subject.h"

#include <algorithm>
#include <filesystem>

#include "daemon/cli/run_layers.h"
#include "daemon/cli/source_layout.h"
#include "daemon/files/encoding_choice.h"
#include "daemon/files/samples.h"
#include "daemon/sensors/lookup.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/job.h"
#include "daemon/settings/stand_in.h"
#include "isp/base/log.h"
#include "isp/motion/meter.h"
#include "isp/stages/registry.h"

namespace ispd::cli {
namespace {

/// The type of the placeholder sink for a configuration that has none.
constexpr const char* kPlainOutput = "output";

bool isPlainOutput(const config::Section& sink) {
  return sink.type == kPlainOutput && sink.origin.empty();
}

StreamInfo readInput(const config::Section& source, std::string_view defaultFormat) {
  constexpr Size kDefaultSize{1920, 1080};
  const SourceLayout layout = parseLayout(source);
  const StatedLayout& stated = layout.frame;
  FrameFormat format =
      formatAsRead({.pixel = stated.pixel ? *stated.pixel : PixelFormat::named(defaultFormat),
                    .size = stated.size.empty() ? kDefaultSize : stated.size,
                    .stride = stated.stride,
                    .shift = stated.shift});
  format.monoIsRaw = format.pixel.model == ColorModel::Mono && format.pixel.bits > 8;
  format.validate();
  return {format, layout.fps.value_or(Fraction{30, 1})};
}

OutputFormat readOutput(const config::Section& sink, const FrameFormat& input, const PictureInfo& picture) {
  const bool mono = input.pixel.model == ColorModel::Mono;
  const PixelFormat* stated = statedFormat(sink);
  FrameFormat format{.pixel = stated ? *stated : PixelFormat::named(mono ? "GREY" : "NV12")};
  if (!format.pixel.isOutput())
    throw InputError("{} cannot be an output; try NV12, YUYV or RGB24", format.pixel.name);
  std::string name;
  EncodingChoice encoding;
  sink.applyTo(
      {{"format", &name, ""}, {"size", &format.size, ""}, encoding.matrixParam(""), encoding.rangeParam("")});
  format.encoding = encoding.over(input.encoding);
  format.size = format.size.empty() ? picture.size : format.size;
  format.validate();
  return {format};
}

/// A pipe would block, and lose what was read from it.
bool readsPipe(const config::Section& source) {
  const config::Setting* path = source.find("path");
  std::error_code ignored;
  return path && (path->value == "-" || std::filesystem::is_fifo(path->value, ignored));
}

/// Opening a camera does not start it.
std::optional<StreamInfo> askSource(const config::Config& config) {
  const std::unique_ptr<Source> source = config::makeSource(config.source, config.sensor);
  try {
    return source->open();
  } catch (const Error& error) {
    log::warning("{}; the frame's size and format may not be the source's", error.what());
    return {};
  }
}

/// A setup wants a source and sinks that exist.
Setup setupOf(config::Config config, StreamInfo stream) {
  stream.isStandIn = config.source.type.empty();
  if (stream.isStandIn)
    config.source = {.type = "simulated", .name = config.source.name};
  std::erase_if(config.sinks, isPlainOutput);
  // Setup::make() would look up the profile, which the stream already has.
  Setup setup = Setup{.stream = std::move(stream)}.with(config);
  return setup.dayNight.switching.mode == DayNightSettings::Mode::Night ? *setup.night : setup;
}

}  // namespace

BenchSubject::BenchSubject(const ChainOptions& chain, bool flow) {
  if (chain.configPath)
    config_ = readLayers({.configPath = chain.configPath}).merged();
  if (flow || config_.sinks.empty())
    config_.sinks = {{.type = kPlainOutput}};
  const bool layoutGiven =
      std::ranges::any_of(chain.source, [](const config::Setting& setting) { return setting.key != "fps"; });
  if (flow || layoutGiven || readsPipe(config_.source))
    config_.source = layoutOf(config_.source);
  chain.applyTo(config_);

  std::optional<StreamInfo> real;
  std::string format = flow ? "GREY" : "SRGGB10P";
  if (!config_.source.type.empty()) {
    real = askSource(config_);
    if (!real) {
      format = standInStream(config_).format.pixel.name;
      config_.source = layoutOf(config_.source);
    }
  }
  stream_ = real ? *real : readInput(config_.source, format);
  input_ = makeBenchInput(stream_.format, BenchScene::DarkAndMoving);
  if (!real)
    stream_.sensor = input_.sensor;
  stream_.sensor = sensorProfileFor(config_.sensor, stream_);
  if (!flow)
    setup_ = setupOf(config_, stream_);
}

std::optional<BenchSubject> BenchSubject::atNight() const {
  if (!setup_ || !setup_->night)
    return std::nullopt;
  BenchSubject night = *this;
  night.setup_ = *setup_->night;
  return night;
}

Plan BenchSubject::planOutputs() const {
  Plan plan = setup_->plan().plan;
  const PictureInfo picture = plan.picture();
  bool any = false;
  for (const config::Section& section : config_.sinks) {
    if (isPlainOutput(section))
      plan.addOutput(readOutput(section, stream_.format, picture));
    else if (const std::unique_ptr<Sink> sink = config::makeSink(section))
      config::withOrigin(section.origin, [&] { plan.addOutput(sink->negotiate(stream_, picture)); });
    else
      continue;
    any = true;
  }
  if (!any)
    plan.addOutput(readOutput({}, stream_.format, picture));
  return plan;
}

Plan BenchSubject::planFlow() const {
  if (const std::vector<config::Setting>& output = config_.sinks.front().settings; !output.empty())
    throw InputError("{}: --flow makes no picture; leave the option out", output.front().origin);
  // Keep the configuration's stage settings, but run only the stages that develop the picture.
  config::Config config = config_;
  // A file's may be for the stages of its own camera, which frames of another kind do not pass.
  const std::vector<DefaultStage> defaults = defaultStages(stream_.format);
  std::erase_if(config.stageSettings, [&](const config::Setting& setting) {
    return !config.stages && setting.layer != config::kCommandLineLayer &&
           std::ranges::count(defaults, setting.key.substr(0, setting.key.find('.')), &DefaultStage::type) ==
               0;
  });
  if (!config.chosenStages) {
    config.chosenStages.emplace();
    for (const DefaultStage& stage : developingStages(stream_.format))
      config.chosenStages->push_back(stage.type);
  }
  return MotionMeter::after(config::makeChain(config.chain(defaults)), stream_.format, stream_.sensor,
                            config::makeMotionSettings(config.motion), {.field = true})
      .plan;
}

}  // namespace ispd::cli
