#include "daemon/settings/setup.h"

#include <algorithm>

#include "daemon/sensors/lookup.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/layers.h"
#include "daemon/settings/privacy.h"
#include "daemon/sinks/registry.h"
#include "daemon/sources/registry.h"
#include "isp/base/log.h"
#include "isp/stages/registry.h"

namespace ispd {
namespace {

using config::Section;

bool isLive(const SectionState::Value& value) {
  return value.param.effect() == Param::Effect::Live;
}

SectionState stateOf(const Section& section, const char* kind, std::shared_ptr<void> holder,
                     const Params& params) {
  const Section saved = section.asSaved();
  saved.applyTo(params);
  SectionState state{section.label(), section.type, kind, {}, std::move(holder)};
  const bool restarts =
      state.kind == "source" || state.kind == "sink" || state.type == "compute" || state.type == "day_night";
  for (const Param& param : params) {
    const config::Setting* setting = section.find(param.name());
    state.values.push_back({param, setting ? setting->origin : config::kDefaultOrigin,
                            restarts && (state.kind == "sink" || param.effect() != Param::Effect::Live)});
    if (state.values.back().origin == config::kLiveOrigin) {
      const config::Setting* before = saved.find(param.name());
      state.values.back().saved = {param.name(), param.get(),
                                   before ? before->origin : config::kDefaultOrigin};
    }
  }
  section.applyTo(params);
  return state;
}

template <typename Settings>
SectionState stateOfFixed(const Section& section) {
  const auto settings = std::make_shared<Settings>();
  return stateOf(section, "section", settings, settings->params());
}

/// Sources, stages and sinks each have one switch that is not their own.
SectionState stateOfPart(const Section& section, const char* kind, std::unique_ptr<Configurable> part,
                         Param (*makeSwitch)(bool*)) {
  const auto holder = std::make_shared<std::pair<std::unique_ptr<Configurable>, bool>>(std::move(part), true);
  Params params = holder->first->params();
  params.insert(params.begin(), makeSwitch(&holder->second));
  return stateOf(section, kind, holder, params);
}

std::vector<SectionState> statesWith(const config::Config& config, const std::vector<Section>& stages) {
  std::vector<SectionState> states{stateOfFixed<ExposureSettings>(config.exposure),
                                   stateOfFixed<FocusSettings>(config.focus)};
  const auto dayNight = std::make_shared<DayNightSection>(DayNightSection::blankFor(config.dayNight));
  states.push_back(stateOf(config.dayNight, "section", dayNight, dayNight->params()));
  const std::vector<std::string> names = config::stageNames(stages);
  for (size_t i = 0; i < stages.size(); ++i) {
    states.push_back(stateOfPart(stages[i], "stage", createStage(stages[i].type), config::enabledParam));
    states.back().name = names[i];
  }
  states.push_back(stateOfFixed<MotionSettings>(config.motion));
  states.push_back(stateOfFixed<PrivacySettings>(config.privacy));
  states.push_back(stateOfFixed<config::ComputeSettings>(config.compute));
  std::erase_if(states, [&](const SectionState& state) {
    return state.kind == "section" && config.hasPartNamed(state.name);
  });
  std::unique_ptr<Source> source =
      config::withOrigin(config.source.origin, [&] { return createSource(config.source.type); });
  states.push_back(stateOfPart(config.source, "source", std::move(source), config::onDemandParam));
  for (const Section& sink : config.sinks) {
    states.push_back(stateOfPart(sink, "sink",
                                 config::withOrigin(sink.origin, [&] { return createSink(sink.type); }),
                                 config::enabledParam));
  }
  return states;
}

/// Reads the switch that stateOfPart() puts first.
bool isOn(const SectionState& part) {
  return part.values.front().param.get() == "true";
}

std::vector<Topology::Node> nodesOf(const std::vector<SectionState>& sections) {
  std::vector<Topology::Node> nodes;
  for (const SectionState& section : sections) {
    if (section.kind == "stage" ? !isOn(section) : section.type != "motion")
      continue;
    Topology::Node& node = nodes.emplace_back(Topology::Node{section.name, section.type});
    for (const SectionState::Value& value : section.values) {
      if (!isLive(value))
        node.rebuildValues[value.param.name()] = value.param.get();
    }
  }
  return nodes;
}

std::vector<std::string> savedValuesOf(const std::vector<SectionState>& sections) {
  std::vector<std::string> values;
  for (const SectionState& section : sections) {
    for (size_t i = 0; section.kind == "stage" && i < section.values.size(); ++i)
      values.push_back(section.values[i].saved ? section.values[i].saved->value
                                               : section.values[i].param.get());
  }
  return values;
}

/// The stages' cheaper settings in the chain's order, and then motion's. Each preset adds one to the last.
std::vector<Preset> sheddingPresets(const Setup& setup, const PlannedChain& chain) {
  std::vector<Preset> presets;
  std::vector<config::Setting> settings;
  const auto add = [&](const std::string& section, const std::vector<ParamValue>& steps) {
    for (const ParamValue& step : steps) {
      putSetting(settings, {section + "." + step.name, step.value, "shed"});
      presets.push_back({fmt::format("shed-{}", presets.size() + 1), settings});
    }
  };
  for (const Section& section : chain.stages) {
    // One of two unnamed stages of a type has no address.
    const Stage* stage = chain.plan.stage(section.label());
    if (stage &&
        (!section.name.empty() || std::ranges::count(chain.stages, section.type, &Section::type) == 1))
      add(section.label(), stage->cheaperSettings());
  }
  if (std::ranges::count(setup.topology.passes, "motion") > 0)
    add("motion", config::makeMotionSettings(setup.config.motion).cheaperSettings(setup.stream.format.size));
  return presets;
}

void warnOfIdleNight(const Setup& setup) {
  if (setup.dayNight.switching.mode == DayNightSettings::Mode::Auto && !setup.stream.format.isRaw())
    log::warnOnce("day_night.mode=auto stays at day, since only raw frames tell how much light there is");
  else if (setup.picture.model != ColorModel::Mono &&
           std::ranges::count(setup.topology.nodes, "tone", &Topology::Node::type) == 0)
    log::warnOnce("the picture keeps its colour at night, since the chain has no tone stage");
}

}  // namespace

FocusSettings makeFocusSettings(const Section& section) {
  FocusSettings settings;
  section.applyTo(settings.params());
  if (const config::Setting* region = section.find("region"))
    config::withOrigin(region->origin + ": focus", [&] { validateRegion(settings.region); });
  return settings;
}

const SectionState::Value* SectionState::find(std::string_view param) const {
  const auto found =
      std::ranges::find_if(values, [&](const Value& own) { return own.param.name() == param; });
  return found == values.end() ? nullptr : &*found;
}

const SectionState* findSection(const std::vector<SectionState>& sections, std::string_view address) {
  if (const auto named = std::ranges::find(sections, address, &SectionState::name); named != sections.end())
    return &*named;
  const auto ofType = [&](const SectionState& s) { return s.type == address && s.kind != "source"; };
  return std::ranges::count_if(sections, ofType) == 1 ? &*std::ranges::find_if(sections, ofType) : nullptr;
}

const SectionState::Value* findValue(const std::vector<SectionState>& sections, std::string_view key) {
  const size_t dot = key.find('.');
  const SectionState* section = findSection(sections, key.substr(0, dot));
  return section ? section->find(key.substr(dot + 1)) : nullptr;
}

std::vector<SectionState> statesOf(const config::Config& config, const FrameFormat& input) {
  return statesWith(config, config.chain(defaultStages(input)));
}

Setup Setup::make(const config::Config& config, StreamInfo stream, int sensorVersion) {
  stream.sensor = configuredProfile(config, stream);
  return Setup{.stream = std::move(stream), .topology = {.sensorVersion = sensorVersion}}.with(config);
}

Setup Setup::with(const config::Config& other) const {
  Setup setup = withoutNight(other);
  const bool nightComes = setup.dayNight.switching.mode != DayNightSettings::Mode::Day;
  if (!nightComes && setup.dayNight.night.empty())
    return setup;
  // Night's settings are checked even if it does not come, so that a mistake shows at once.
  Setup atNight = setup.with(
      Preset{"night", nightSettings(other.dayNight, setup.sections, other.chosenStages.has_value())});
  if (nightComes) {
    warnOfIdleNight(atNight);
    setup.night = std::make_shared<Setup>(std::move(atNight));
  }
  return setup;
}

Setup Setup::withoutNight(const config::Config& other) const {
  Setup setup{.config = other,
              .stream = stream,
              .exposure = config::makeExposureSettings(other.exposure),
              .focus = makeFocusSettings(other.focus),
              .dayNight = DayNightSection::from(other.dayNight)};
  checkMasksFit(other.privacy, stream);
  setup.masks = masksOver(other.privacy, stream.blanked);
  setup.topology.lenses = topology.lenses;
  PlannedChain chain = setup.plan();
  setup.sections = statesWith(other, chain.stages);
  setup.picture = chain.plan.picture();
  setup.savedValues = savedValuesOf(setup.sections);
  setup.topology = {stream.format, stream.sensorName, topology.sensorVersion, nodesOf(setup.sections)};
  setup.topology.lenses = chain.lenses;
  // Passes that lead to no output would be pruned.
  chain.plan.addOutput({{PixelFormat::named("RGB24"), setup.picture.size}});
  const Graph graph = chain.plan.compile();
  for (const Pass& pass : graph.passes) {
    setup.topology.passes.push_back(summarise(pass).name);
    setup.topology.constants.push_back(pass.defines);
  }
  setup.onDemand = isOn(*findSection(setup.sections, "source"));
  if (setup.value("compute.shed_load")->param.get() == "true")
    setup.presets = sheddingPresets(setup, chain);
  return setup;
}

Setup Setup::with(const Preset& preset) const {
  config::Config other = config;
  for (const config::Setting& setting : preset.settings)
    other.set(setting);
  return withoutNight(other);
}

PlannedChain Setup::plan() const {
  PlannedChain chain = planChain(config, stream.format, stream.sensor, topology.lenses, stream.blanked);
  if (stream.exposure && exposure.mode == ExposureSettings::Mode::Auto)
    chain.plan.useStatistics();
  if (stream.format.isRaw() && dayNight.switching.mode == DayNightSettings::Mode::Auto)
    chain.plan.useStatistics();
  if (stream.lensPosition && focus.mode != FocusSettings::Mode::Manual)
    chain.plan.useSharpness();
  return chain;
}

std::vector<std::string> Setup::restartsFrom(const Setup& running) const {
  std::vector<std::string> keys;
  const auto compare = [&](const SectionState& now, const SectionState& then) {
    if (now.type != then.type)
      keys.push_back(now.name + ".type");
    else if (now.name != then.name)
      keys.push_back(then.name + ".name");
    for (size_t i = 0; now.type == then.type && i < now.values.size(); ++i) {
      if (now.values[i].needsRestart && now.values[i].param.get() != then.values[i].param.get())
        keys.push_back(now.name + "." + now.values[i].param.name());
    }
  };
  for (const char* name : {"compute", "day_night", "source"})
    compare(*findSection(sections, name), *findSection(running.sections, name));
  if (config.sinks.size() != running.config.sinks.size()) {
    keys.emplace_back("sinks");
    return keys;
  }
  // The sinks are the last sections.
  for (size_t left = config.sinks.size(); left > 0; --left)
    compare(sections[sections.size() - left], running.sections[running.sections.size() - left]);
  return keys;
}

void Setup::applyLiveValues(const Plan& plan) const {
  for (const SectionState& section : sections) {
    Stage* stage = section.kind == "stage" && isOn(section) ? plan.stage(section.name) : nullptr;
    const Params params = stage ? stage->params() : Params{};
    for (size_t i = 0; i < params.size(); ++i) {
      if (const SectionState::Value& value = section.values.at(i + 1); isLive(value))
        params[i].set(value.param.get());
    }
  }
}

}  // namespace ispd
