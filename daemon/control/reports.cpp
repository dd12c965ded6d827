#include "daemon/control/reports.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "daemon/base/stream_json.h"
#include "daemon/sinks/registry.h"
#include "daemon/sources/registry.h"
#include "isp/base/printable.h"
#include "isp/base/text.h"
#include "isp/stages/registry.h"

namespace ispd {
namespace {

using Json = nlohmann::json;

/// In the order of Param::Type.
constexpr std::array kTypeNames{"number", "integer", "boolean", "choice",  "numbers",
                                "size",   "rate",    "text",    "polygons"};

std::string keyOf(const SectionState& section, const SectionState::Value& value) {
  return section.name + "." + value.param.name();
}

const char* pathName(std::optional<compute::MemoryPath> path) {
  return path ? nameOf(*path) : "";
}

Json valueAndOrigin(const SectionState::Value& value) {
  return {{"value", value.param.get()}, {"origin", value.origin}};
}

std::string_view summaryOf(const SectionState& section) {
  const auto among = [&](const auto& types) {
    const auto found =
        std::find_if(types.begin(), types.end(), [&](const auto& type) { return type.name == section.type; });
    return found == types.end() ? "" : found->summary;
  };
  if (section.kind == "stage")
    return among(stageTypes());
  if (section.kind == "sink")
    return among(sinkTypes());
  return section.kind == "source" ? among(sourceTypes()) : "";
}

Json describe(const SectionState::Value& value) {
  const Param& param = value.param;
  Json json = valueAndOrigin(value);
  if (value.saved)
    json["saved"] = {{"value", value.saved->value}, {"origin", value.saved->origin}};
  json["name"] = param.name();
  json["type"] = kTypeNames.at(static_cast<size_t>(param.type()));
  json["help"] = param.help();
  json["min"] = param.range().min;
  json["max"] = param.range().max;
  json["odd"] = param.range().oddOnly;
  json["choices"] = param.choices();
  json["auto"] = param.takesAuto();
  json["change"] = value.needsRestart                      ? "restart"
                   : param.effect() == Param::Effect::Live ? "live"
                                                           : "rebuild";
  return json;
}

}  // namespace

Json statusReport(const ServiceStatus& status, const std::vector<SectionState>& sections) {
  Json report{{"state", status.state},
              {"activity", status.activity},
              {"last_error", printable(status.lastError)},
              {"frames", status.frames},
              {"dropped", status.dropped},
              {"fps", status.fps},
              {"latency_ms", status.latencyMs},
              {"readers", status.readers},
              {"device", status.timings ? status.timings->device.name : ""},
              {"input_memory", pathName(status.inputPath)},
              {"passes", Json::array()},
              {"exposure_ms", status.taken.exposureMs},
              {"analogue_gain", status.taken.analogueGain},
              {"digital_gain", status.digitalGain},
              {"balance", status.balance},
              {"kelvin", status.kelvin},
              {"lux", status.lux},
              {"flicker_hz", status.flickerHz},
              {"day_night", status.night ? "night" : "day"},
              {"focus", nullptr},
              {"sinks", Json::array()},
              {"shed", status.shed},
              {"values", Json::object()},
              {"auto", Json::object()}};
  if (status.focus)
    report["focus"] = {{"state", status.focus->stateName()}, {"position", status.focus->position}};
  // Without a clock in the runtime, every time is 0.
  if (status.timings && status.timings->total.ms > 0) {
    for (const PassCost& cost : status.timings->passes)
      report["passes"].push_back({{"name", cost.pass.name}, {"ms", cost.ms}});
  }
  for (const SinkStatus& sink : status.sinks) {
    report["sinks"].push_back({{"name", sink.name},
                               {"format", sink.format.frame.describe()},
                               {"dropped", sink.dropped},
                               {"problem", sink.problem},
                               {"waits_for_reader", !sink.wantsFrames && !sink.dead},
                               {"memory", pathName(sink.path)}});
  }
  for (const SectionState& section : sections) {
    for (const SectionState::Value& value : section.values) {
      if (value.origin != config::kDefaultOrigin)
        report["values"][keyOf(section, value)] = valueAndOrigin(value);
      const auto resolved = status.resolved.find(keyOf(section, value));
      if (resolved != status.resolved.end() && value.param.get() == "auto")
        report["auto"][resolved->first] = resolved->second;
    }
  }
  return report;
}

Json sectionsReport(const std::vector<SectionState>& sections) {
  Json list = Json::array();
  for (const SectionState& section : sections) {
    Json params = Json::array();
    for (const SectionState::Value& value : section.values)
      params.push_back(describe(value));
    list.push_back({{"name", section.name},
                    {"type", section.type},
                    {"kind", section.kind},
                    {"summary", summaryOf(section)},
                    {"params", std::move(params)}});
  }
  return {{"sections", std::move(list)}};
}

Json valueReport(const std::vector<SectionState>& sections, const std::string& key) {
  const size_t dot = key.find('.');
  if (dot == std::string::npos)
    throw InputError("'{}' is not SECTION.PARAM, such as nlm.strength", key);
  const std::string address = key.substr(0, dot);
  const SectionState* section = findSection(sections, address);
  std::vector<std::string> known;
  if (!section) {
    std::ranges::transform(sections, std::back_inserter(known), &SectionState::name);
    throw InputError("there is no section '{}'; {}", address, suggest(address, known));
  }
  if (const SectionState::Value* value = section->find(key.substr(dot + 1)))
    return valueAndOrigin(*value);
  for (const SectionState::Value& value : section->values)
    known.push_back(keyOf(*section, value));
  throw InputError("unknown parameter '{}'; {}", key, suggest(key, known));
}

Json snapshotReport(const Snapshot& snapshot) {
  Json views = Json::array();
  size_t bytes = 0;
  for (const std::optional<FrameCopy>& view : snapshot.views) {
    views.push_back(view ? Json{{"format", toJson(view->format)}, {"metadata", toJson(view->metadata)}}
                         : Json());
    bytes += view ? view->bytes.size() : 0;
  }
  return {{"views", std::move(views)},
          {"bytes", bytes},
          {"black", snapshot.black},
          {"white", snapshot.white},
          {"balance", snapshot.balance},
          {"kelvin", snapshot.kelvin},
          {"digital_gain", snapshot.digitalGain}};
}

}  // namespace ispd
