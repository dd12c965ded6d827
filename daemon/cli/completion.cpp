#include "daemon/cli/completion.h"

#include <algorithm>

#include "daemon/devices/sensor_facts.h"
#include "daemon/settings/day_night_section.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/privacy.h"
#include "daemon/sinks/registry.h"
#include "daemon/sources/registry.h"
#include "isp/base/text.h"
#include "isp/pipeline/motion_settings.h"
#include "isp/stages/registry.h"

namespace ispd::cli {
namespace {

using Options = std::vector<Option>;

/// Calls `visit` with the "section.param" and the declaration of everything that can be set.
void forEachParam(const std::function<void(const std::string&, const Param&)>& visit) {
  const auto visitAll = [&](std::string_view section, const Params& params) {
    for (const Param& param : params)
      visit(fmt::format("{}.{}", section, param.name()), param);
  };
  bool on = true;
  const auto visitTypes = [&](const auto& types) {
    for (const auto& type : types) {
      visitAll(type.name, type.create()->params());
      visitAll(type.name, {config::enabledParam(&on)});
    }
  };
  visitTypes(stageTypes());
  visitTypes(sinkTypes());
  for (const SourceType& type : sourceTypes())
    visitAll("source", type.create()->params());
  visitAll("source", {config::onDemandParam(&on)});
  visitAll("compute", config::ComputeSettings().params());
  visitAll("exposure", ExposureSettings().params());
  visitAll("focus", FocusSettings().params());
  visitAll("day_night", DayNightSection().params());
  visitAll("motion", MotionSettings().params());
  visitAll("privacy", PrivacySettings().params());
}

Words formats(bool outputsOnly) {
  Words names;
  for (const PixelFormat& format : PixelFormat::allInFiles()) {
    if (!outputsOnly || format.isOutput())
      names.push_back(format.name);
  }
  return names;
}

Words valuesOf(const Option& option, const Typed& typed) {
  if (option.candidates)
    return option.candidates(typed);
  return option.value.find('|') == std::string::npos ? Words{} : split(option.value, '|');
}

/// The option of that name, if it takes a value.
const Option* findValued(const Options& options, const std::string& name) {
  for (const Option& option : options) {
    if (!option.isPositional() && option.use != Option::Use::Flag &&
        std::ranges::count(split(option.names, ','), name))
      return &option;
  }
  return nullptr;
}

Words longNames(const Options& options) {
  Words names{"--help"};
  for (const Option& option : options) {
    if (!option.isPositional())
      names.push_back(split(option.names, ',').back());
  }
  return names;
}

Words candidatesAfter(const Words& arguments, const Options& options, const std::string& word) {
  Typed typed{.word = word};
  const Option* awaited = nullptr;
  for (const std::string& argument : arguments) {
    if (!awaited && (argument == "-" || !argument.starts_with('-')))
      typed.positionals.push_back(argument);
    awaited = awaited ? nullptr : findValued(options, argument);
  }
  if (awaited)
    return valuesOf(*awaited, typed);

  const size_t equals = word.find('=');
  if (const Option* option = findValued(options, word.substr(0, equals));
      option && equals != std::string::npos) {
    typed.word = word.substr(equals + 1);
    Words values = valuesOf(*option, typed);
    for (std::string& value : values)
      value.insert(0, word, 0, equals + 1);
    return values;
  }
  if (word.starts_with('-'))
    return longNames(options);

  size_t place = 0;
  for (const Option& option : options) {
    if (option.isPositional() && (place++ == typed.positionals.size() || option.use == Option::Use::Repeated))
      return valuesOf(option, typed);
  }
  return longNames(options);
}

Words candidates(const CommandTable& table, const Words& before, const std::string& word) {
  Options options = table.commonOptions();
  const auto name =
      std::ranges::find_if(before, [](const std::string& text) { return !text.starts_with('-'); });
  Words commands;
  for (const Command& command : table.commands()) {
    if (name != before.end() && *name == command.name) {
      options.insert(options.end(), command.options.begin(), command.options.end());
      return candidatesAfter({name + 1, before.end()}, options, word);
    }
    if (command.listed && name == before.end())
      commands.push_back(command.name);
  }
  if (!word.starts_with('-'))
    return commands;
  options.push_back({.names = "--version"});
  return longNames(options);
}

}  // namespace

void complete(const CommandTable& table, const std::string& line) {
  const size_t space = line.rfind(' ');
  if (space == std::string::npos)
    return;
  const std::string word = line.substr(space + 1);
  Words before = split(line.substr(0, space), ' ');
  std::erase(before, "");
  if (before.empty())
    return;
  before.erase(before.begin());
  for (const std::string& candidate : candidates(table, before, word)) {
    if (candidate.starts_with(word))
      fmt::print("{}\n", candidate);
  }
}

Words stageLists(const Typed& typed) {
  const std::string earlier = typed.word.substr(0, typed.word.rfind(',') + 1);
  Words lists;
  for (const StageType& type : stageTypes())
    lists.push_back(fmt::format("{}{}", earlier, type.name));
  return lists;
}

Words assignments(const Typed& typed) {
  Words all;
  forEachParam([&](const std::string& key, const Param& param) {
    if (!typed.word.starts_with(key + "=")) {
      all.push_back(key + "=");
      return;
    }
    Words values = param.type() == Param::Type::Boolean ? Words{"true", "false"} : param.choices();
    if (param.takesAuto())
      values.emplace_back("auto");
    for (const std::string& value : values)
      all.push_back(fmt::format("{}={}", key, value));
  });
  return all;
}

Words ctlArguments(const Typed& typed) {
  const std::string& action = typed.positionals.front();
  Words keys;
  if (action == "get")
    forEachParam([&](const std::string& key, const Param&) { keys.push_back(key); });
  return action == "set" ? assignments(typed) : keys;
}

Words sensorNames(const Typed& /*typed*/) {
  return SensorFacts::models();
}

Words inputFormats(const Typed& /*typed*/) {
  return formats(false);
}

Words outputFormats(const Typed& /*typed*/) {
  return formats(true);
}

}  // namespace ispd::cli
