#include "daemon/config/factory.h"

#include <map>

#include "daemon/sensors/lookup.h"
#include "daemon/sinks/registry.h"
#include "daemon/sources/registry.h"
#include "isp/stages/registry.h"

namespace ispd::config {
namespace {

template <typename T>
std::unique_ptr<T> makeUnlessDisabled(const Section& section,
                                      std::unique_ptr<T> (*create)(std::string_view)) {
  std::unique_ptr<T> made = withOrigin(section.origin, [&] { return create(section.type); });
  bool enabled = true;
  Params params = made->params();
  params.emplace_back("enabled", &enabled, "Whether it takes part.");
  section.applyTo(params);
  return enabled ? std::move(made) : nullptr;
}

}  // namespace

compute::DeviceRequest makeDeviceRequest(const Section& section) {
  compute::DeviceRequest request;
  section.applyTo({{"backend", &request.backend, {"auto", "opencl", "cuda"}, "How to reach the device."},
                   {"device", &request.name, "Part of the device's name."}});
  return request;
}

ExposureSettings makeExposureSettings(const Section& section) {
  ExposureSettings settings;
  section.applyTo(settings.params());
  if (const Setting* region = section.find("region"))
    withOrigin(region->origin + ": exposure", [&] { settings.validate(); });
  return settings;
}

MotionSettings makeMotionSettings(const Section& section) {
  MotionSettings settings;
  section.applyTo(settings.params());
  return settings;
}

ConfiguredSource makeSource(const Section& section, const std::optional<Setting>& sensor) {
  ConfiguredSource made{withOrigin(section.origin, [&] { return createSource(section.type); })};
  Params params = made.source->params();
  params.emplace_back("on_demand", &made.onDemand, "Whether it stays off while no loopback has a reader.");
  section.applyTo(params);
  made.source->setControlFacts(controlFactsFor(sensor));
  return made;
}

Chain makeChain(const std::vector<Section>& sections) {
  Chain chain;
  std::map<std::string, int> uses;
  for (const Section& section : sections) {
    std::unique_ptr<Stage> stage = makeUnlessDisabled(section, createStage);
    // Taps go by name, so a repeated stage needs one of its own.
    const int use = ++uses[section.label()];
    const std::string name = use == 1 ? section.label() : fmt::format("{}_{}", section.label(), use);
    if (stage)
      chain.push_back({name, std::move(stage), section.origin});
  }
  return chain;
}

std::unique_ptr<Sink> makeSink(const Section& section) {
  return makeUnlessDisabled(section, createSink);
}

}  // namespace ispd::config
