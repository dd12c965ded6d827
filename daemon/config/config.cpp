#include "daemon/config/config.h"

#include <algorithm>

#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd::config {
namespace {

using Sections = std::vector<Section*>;

Sections with(Sections sections, std::vector<Section>& more) {
  for (Section& section : more)
    sections.push_back(&section);
  return sections;
}

std::string addressOf(const Setting& setting) {
  return setting.key.substr(0, setting.key.find('.'));
}

/// The section of that name, or else the only one of that type, or else null.
Section* findSection(const Sections& sections, const std::string& address, const std::string& origin) {
  Sections ofType;
  for (Section* section : sections) {
    if (!address.empty() && section->name == address)
      return section;
    // The source goes by its name alone, so that "file" always means the sink.
    if (section->type == address && section->name != "source")
      ofType.push_back(section);
  }
  if (ofType.size() > 1)
    throw InputError("{}: '{}' is listed {} times; give each a 'name:', and use that", origin, address,
                     ofType.size());
  return ofType.empty() ? nullptr : ofType.front();
}

bool isStageType(std::string_view name) {
  return std::any_of(stageTypes().begin(), stageTypes().end(),
                     [&](const StageType& type) { return type.name == name; });
}

[[noreturn]] void refuseAddress(const Setting& setting, const Sections& sections,
                                std::vector<std::string> known = {}) {
  const std::string address = addressOf(setting);
  if (isStageType(address))
    throw InputError(
        "{}: {}: the chain has no '{}'; leave the setting out, or list the stage under 'stages:' or in "
        "--stages",
        setting.origin, setting.key, address);
  // The service shows the second nlm as nlm_2.
  if (const size_t mark = address.rfind('_');
      mark != std::string::npos && isStageType(address.substr(0, mark)) &&
      address.find_first_not_of("0123456789", mark + 1) == std::string::npos)
    throw InputError("{}: {}: to tell one '{}' from another, give each a 'name:', and use that",
                     setting.origin, setting.key, address.substr(0, mark));
  for (const Section* section : sections)
    known.push_back(section->label());
  throw InputError("{}: {}: unknown section '{}'; {}", setting.origin, setting.key, address,
                   suggest(address, known));
}

/// Returns whether the setting's section is among `sections`.
bool deliver(Setting setting, const Sections& sections) {
  const std::string address = addressOf(setting);
  Section* section = findSection(sections, address, setting.origin);
  if (section) {
    setting.key.erase(0, address.size() + 1);
    section->set(std::move(setting));
  }
  return section != nullptr;
}

/// The configuration may have changed since a value was saved, which must not keep the camera from starting.
/// Called while `error` is being handled.
void rethrowUnlessSaved(const Setting& setting, const InputError& error) {
  if (!setting.mayBeLeftOut())
    throw;
  log::warnOnce("{}; leaving this value out", error.what());
}

std::vector<Section> defaultSections(const Config& config, const std::vector<DefaultStage>& defaults) {
  std::vector<Section> sections;
  for (const DefaultStage& stage : defaults) {
    // A sink may go by the name of an optional stage, and then keeps that address.
    if (!stage.enabled && std::ranges::count(config.sinks, stage.type, &Section::name) > 0)
      continue;
    Section& section = sections.emplace_back(Section{.type = stage.type});
    if (config.chosenStages)
      continue;
    if (!stage.enabled)
      section.set({"enabled", "false", kDefaultOrigin, kDefaultLayer});
    for (const ParamValue& setting : stage.settings)
      section.set({setting.name, setting.value, kDefaultOrigin, kDefaultLayer});
  }
  return sections;
}

/// Someone who sets crop.size expects a crop.
void warnIfLeftOff(const Section& stage) {
  const Setting* enabled = stage.find("enabled");
  const Setting* last = enabled ? &stage.settings.back() : nullptr;
  if (enabled && enabled->layer == kDefaultLayer && last->layer != kDefaultLayer &&
      last->layer != kSavedLayer)
    log::warnOnce("{}: {} is off in the default chain; to use it, set {}.enabled=true", last->origin,
                  stage.type, stage.type);
}

}  // namespace

std::vector<std::string> Config::filesWithTuning() const {
  std::vector<std::string> all = files;
  if (!savedTuning.empty())
    all.push_back(savedTuning);
  return all;
}

bool Config::hasPartNamed(const std::string& name) const {
  return std::ranges::count(sinks, name, &Section::name) > 0 ||
         (stages && std::ranges::count(*stages, name, &Section::name) > 0);
}

void Config::set(const Setting& setting) try {
  if (setting.key.find('.') == std::string::npos)
    throw InputError("{}: '{}' needs a section and a parameter, as in nlm.strength", setting.origin,
                     setting.key);
  Sections fixed = fixedSections();
  std::erase_if(fixed, [&](const Section* section) { return hasPartNamed(section->label()); });
  const Sections sections = with(fixed, sinks);
  if (deliver(setting, sections))
    return;

  // A misspelt section is refused at once: left for chain(), it could hide behind an error that it causes.
  std::vector<std::string> stageNames;
  for (const StageType& type : stageTypes())
    stageNames.emplace_back(type.name);
  for (const Section& stage : stages.value_or(std::vector<Section>{})) {
    if (!stage.name.empty())
      stageNames.push_back(stage.name);
  }
  if (std::find(stageNames.begin(), stageNames.end(), addressOf(setting)) == stageNames.end())
    refuseAddress(setting, sections, stageNames);
  stageSettings.push_back(setting);
} catch (const InputError& error) {
  rethrowUnlessSaved(setting, error);
}

std::vector<Section> Config::chain(const std::vector<DefaultStage>& defaults) const {
  std::vector<Section> listed = stages ? *stages : defaultSections(*this, defaults);
  std::vector<Section> result = chosenStages ? std::vector<Section>{} : listed;
  for (const std::string& name : chosenStages.value_or(std::vector<std::string>{})) {
    // A type may have any letter case, unlike a name.
    const Section* known = findSection(with({}, listed), name, "--stages");
    if (!known)
      known = findSection(with({}, listed), lowercase(name), "--stages");
    result.push_back(known ? *known : Section{.type = lowercase(name)});
    result.back().origin = "--stages";
    result.back().set({"enabled", "true", "--stages"});
  }

  for (const Setting& setting : stageSettings) {
    try {
      if (deliver(setting, with({}, result)) || setting.mayBeLeftOut())
        continue;
      // A file's setting may be for a stage that --stages leaves out.
      if (setting.layer == kCommandLineLayer || !deliver(setting, with({}, listed)))
        refuseAddress(setting, with({}, result));
    } catch (const InputError& error) {
      rethrowUnlessSaved(setting, error);
    }
  }
  std::ranges::for_each(result, warnIfLeftOff);
  return result;
}

}  // namespace ispd::config
