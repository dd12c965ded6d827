#include "daemon/settings/factory.h"

#include <set>
#include <utility>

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
  params.push_back(enabledParam(&enabled));
  section.applyTo(params);
  return enabled ? std::move(made) : nullptr;
}

}  // namespace

Param enabledParam(bool* value) {
  return Param("enabled", value, "Whether it takes part.").rebuilds();
}

Param onDemandParam(bool* value) {
  return {"on_demand", value, "Whether it stays off while no loopback or shared sink has a reader."};
}

compute::DeviceRequest makeDeviceRequest(const Section& section) {
  ComputeSettings settings;
  section.applyTo(settings.params());
  return settings.device;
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

std::unique_ptr<Source> makeSource(const Section& section, const std::optional<Setting>& sensor) {
  std::unique_ptr<Source> source = withOrigin(section.origin, [&] { return createSource(section.type); });
  // Only checked here: the service reads it from its setup, since it can change while the source runs.
  bool onDemand = true;
  Params params = source->params();
  params.push_back(onDemandParam(&onDemand));
  section.applyTo(params);
  source->setControlFacts(controlFactsFor(sensor));
  return source;
}

std::vector<std::string> stageNames(const std::vector<Section>& sections) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const Section& section : sections)
    taken.insert(section.name);
  for (const Section& section : sections) {
    std::string name = section.label();
    for (int use = 2; section.name.empty() && !taken.insert(name).second; ++use)
      name = fmt::format("{}_{}", section.type, use);
    names.push_back(name);
  }
  return names;
}

Chain makeChain(const std::vector<Section>& sections) {
  LensFiles none;
  return makeChain(sections, none, "");
}

Chain makeChain(const std::vector<Section>& sections, LensFiles& lenses, const std::string& configuration) {
  const LensFiles known = std::exchange(lenses, {});
  const std::vector<std::string> names = stageNames(sections);
  Chain chain;
  for (size_t i = 0; i < sections.size(); ++i) {
    std::unique_ptr<Stage> stage = makeUnlessDisabled(sections[i], createStage);
    if (!stage)
      continue;
    stage->findLens([&](const std::string& name) {
      const std::string& origin = sections[i].find("calibration")->origin;
      lenses[name] = known.contains(name)
                         ? known.at(name)
                         : withOrigin(origin, [&] { return readLens(name, origin, configuration); });
      return lenses[name].calibration;
    });
    chain.push_back({names[i], std::move(stage), sections[i].origin});
  }
  return chain;
}

std::unique_ptr<Sink> makeSink(const Section& section) {
  return makeUnlessDisabled(section, createSink);
}

}  // namespace ispd::config
