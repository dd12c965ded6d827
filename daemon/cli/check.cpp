#include <filesystem>

#include "daemon/cli/commands.h"
#include "daemon/cli/run_layers.h"
#include "daemon/settings/job.h"
#include "daemon/settings/saved_effects.h"
#include "isp/base/log.h"
#include "isp/base/printable.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

std::string describe(const config::Section& section, const FrameFormat& format) {
  const config::Setting* path = section.find("path") ? section.find("path") : section.find("device");
  std::string text = fmt::format("{}{}, {}", section.type, path ? " " + path->value : "", format.describe());
  if (format.pixel.model == ColorModel::Yuv)
    text += fmt::format(", {} {} range", format.encoding.matrix == YuvMatrix::Bt709 ? "BT.709" : "BT.601",
                        format.encoding.range == YuvRange::Full ? "full" : "limited");
  return printable(text);
}

}  // namespace

void check(const ChainOptions& chain) {
  const Layers layers = readLayers(chain);
  const config::Config config = layers.merged();
  const Job job = prepareJob(config);
  const std::vector<PassSummary> passes = mergeRuns(job.chain.plan.passes());
  if (!job.source)
    log::warning("camera: {}; checking with a stand-in for it", job.absence);
  warnOf(savedOverrides(layers, job.stream.format));

  fmt::print("files:  {}\n", printable(join(config.files)));
  if (!layers.saved.empty())
    fmt::print("saved:  {}\n", printable(layers.store.path()));
  for (const config::Setting& setting : layers.saved)
    fmt::print("        {}\n", printable(setting.key + "=" + setting.value));
  if (std::error_code ignored; std::filesystem::exists(config.liveProfile, ignored))
    fmt::print("sensor: calibrated in {}\n", printable(config.liveProfile));
  fmt::print("source: {}, {} fps\n", describe(config.source, job.stream.format), toString(job.stream.fps));
  for (const PassSummary& pass : passes)
    fmt::print("pass:   {}, {}\n", pass.label(), toString(pass.size));
  for (const Output& output : job.outputs)
    fmt::print("sink:   {}\n", describe(output.section, output.format.frame));
}

}  // namespace ispd::cli
