#include "daemon/cli/bench_subject.h"

#include <algorithm>
#include <filesystem>

#include "daemon/cli/run_layers.h"
#include "daemon/cli/source_layout.h"
#include "daemon/files/encoding_choice.h"
#include "daemon/sensors/lookup.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/job.h"
#include "daemon/settings/stand_in.h"
#include "daemon/stream/exposure_loop.h"
#include "isp/base/log.h"
#include "isp/motion/meter.h"
#include "isp/stages/registry.h"

namespace ispd::cli {
namespace {

/// The type of the placeholder sink for a configuration that has none.
constexpr const char* kPlainOutput = "output";

StreamInfo readInput(const config::Section& source, std::string_view defaultFormat) {
  constexpr Size kDefaultSize{1920, 1080};
  const SourceLayout layout = parseLayout(source);
  const StatedLayout& stated = layout.frame;
  FrameFormat format{.pixel = stated.pixel ? *statedFormat(source) : PixelFormat::named(defaultFormat),
                     .size = stated.size.empty() ? kDefaultSize : stated.size,
                     .stride = stated.stride,
                     .shift = stated.shift};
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

}  // namespace

BenchSubject::BenchSubject(const ChainOptions& chain, bool flow) : flow_(flow) {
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
      config_.source = layoutOf(config_.source);
      format = standInStream(config_).format.pixel.name;
    }
  }
  stream_ = real ? *real : readInput(config_.source, format);
  input_ = makeBenchInput(stream_.format, BenchScene::DarkAndMoving);
  if (!real)
    stream_.sensor = input_.sensor;
  stream_.sensor = sensorProfileFor(config_.sensor, stream_);
}

Plan BenchSubject::planOutputs() const {
  Plan plan = planChain(config_, stream_.format, stream_.sensor).plan;
  if (ExposureLoop::isNeeded(stream_, config::makeExposureSettings(config_.exposure)))
    plan.useStatistics();
  const PictureInfo picture = plan.picture();
  bool any = false;
  for (const config::Section& section : config_.sinks) {
    if (section.type == kPlainOutput && section.origin.empty())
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
  if (!config.chosenStages) {
    config.chosenStages.emplace();
    for (const DefaultStage& stage : developingStages(stream_.format))
      config.chosenStages->push_back(stage.type);
  }
  return MotionMeter::after(config::makeChain(config.chain(defaultStages(stream_.format))), stream_.format,
                            stream_.sensor, config::makeMotionSettings(config.motion), {.field = true})
      .plan;
}

}  // namespace ispd::cli
