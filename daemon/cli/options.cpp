#include "daemon/cli/options.h"

#include "daemon/config/loader.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

void setAll(config::Section& section, const std::vector<config::Setting>& settings) {
  for (const config::Setting& setting : settings)
    section.set(setting);
}

}  // namespace

config::Setting parseAssignment(std::string_view text, const std::string& origin) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError("{}: '{}' has no value; write section.param=value, as in nlm.strength=1.5", origin,
                     text);
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1))), origin};
}

config::Config ChainOptions::loadFiles() const {
  return configPath ? config::load(*configPath) : config::Config{};
}

void ChainOptions::applyTo(config::Config& config) const {
  if (stages)
    config.chosenStages = split(*stages, ',');
  if (sensor)
    config.sensor = {"sensor", *sensor, "--sensor"};
  setAll(config.compute, compute);
  setAll(config.source, source);
  for (config::Section& sink : config.sinks)
    setAll(sink, everySink);
  for (const std::string& assignment : assignments)
    config.set(parseAssignment(assignment, "--set"));
}

}  // namespace ispd::cli
