#include <nlohmann/json.hpp>

#include "daemon/cli/commands.h"
#include "daemon/settings/day_night_section.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/privacy.h"
#include "daemon/sinks/registry.h"
#include "daemon/sources/registry.h"
#include "isp/base/text.h"
#include "isp/stages/registry.h"

namespace ispd::cli {
namespace {

using Json = nlohmann::json;

Json anyOf(std::vector<Json> forms) {
  return forms.size() == 1 ? forms.front() : Json{{"anyOf", forms}};
}

Json referenceTo(const std::string& definition) {
  return {{"$ref", "#/definitions/" + definition}};
}

Json numberIn(const Range& range, const char* type = "number") {
  Json schema{{"type", type}, {"minimum", range.min}, {"maximum", range.max}};
  if (range.oddOnly)
    schema["not"] = {{"multipleOf", 2}};
  return schema;
}

Json listOf(Json item, const Range& length) {
  return {{"type", "array"},
          {"items", std::move(item)},
          {"minItems", static_cast<int>(length.min)},
          {"maxItems", static_cast<int>(length.max)}};
}

Json textLike(const char* pattern) {
  return {{"type", "string"}, {"pattern", pattern}};
}

/// YAML reads a choice such as 50 as a number, and some readers take `off` for false.
Json choiceOf(const Choices& choices) {
  Json values = choices;
  for (const std::string& choice : choices) {
    if (choice.find_first_not_of("0123456789") == std::string::npos)
      values.push_back(std::stoi(choice));
    else if (choice == "off")
      values.push_back(false);
  }
  return {{"enum", values}};
}

std::vector<Json> formsOf(const Param& param) {
  switch (param.type()) {
  case Param::Type::Number:
    return {numberIn(param.range())};
  case Param::Type::Integer:
    return {numberIn(param.range(), "integer")};
  case Param::Type::Boolean:
    return {Json{{"type", "boolean"}}, Json{{"enum", {"yes", "no", "on", "off", 1, 0}}}};
  case Param::Type::Choice:
    return {choiceOf(param.choices())};
  case Param::Type::Numbers: {
    const Json number = numberIn(param.range());
    const Range some{1, param.length().max};
    std::vector<Json> forms{listOf(number, param.length()), listOf(listOf(number, some), some)};
    if (param.length().min <= 1)
      forms.push_back(number);
    return forms;
  }
  case Param::Type::Size:
    return {textLike("^[0-9]+ *[xX] *[0-9]+$"), listOf({{"type", "integer"}, {"minimum", 1}}, {2, 2})};
  case Param::Type::Rate:
    return {Json{{"type", "number"}, {"exclusiveMinimum", 0}}, textLike("^[0-9.]+( */ *[0-9]+)?$")};
  case Param::Type::PolygonList: {
    const Json polygon = listOf(listOf(numberIn(param.range()), {2, 2}), {3, kMostCorners});
    return {listOf(polygon, {0, kMostPolygons}), textLike("^ *\\[")};
  }
  case Param::Type::Text:
    break;
  }
  return {Json{{"type", Json::array({"string", "number"})}}};
}

Json schemaOf(const Param& param) {
  std::vector<Json> forms = formsOf(param);
  if (param.takesAuto())
    forms.push_back({{"const", "auto"}});
  Json schema = anyOf(std::move(forms));
  const std::string value = param.get();
  schema["description"] = value.empty() ? param.help() : fmt::format("{} Default: {}.", param.help(), value);
  return schema;
}

class SchemaBuilder {
public:
  Json build() {
    config::ComputeSettings compute;
    ExposureSettings exposure;
    MotionSettings motion;
    bool on = true;
    const Param enabled = config::enabledParam(&on);

    Json keys{{"version", {{"const", 1}, {"description", "Required, except in a drop-in."}}},
              {"sensor", {{"type", "string"}, {"description", "A sensor's name, or a profile's file."}}}};
    keys["compute"] = addFixed("compute", compute.params());
    keys["exposure"] = addFixed("exposure", exposure.params());
    keys["focus"] = addFixed("focus", FocusSettings().params());
    keys["day_night"] = addFixed("day_night", DayNightSection().params());
    definitions_["day_night"]["properties"]["night"] = {
        {"type", Json::array({"object", "null"})},
        {"description", "section.param: value entries for what night changes."}};
    keys["motion"] = addFixed("motion", motion.params());
    keys["privacy"] = addFixed("privacy", PrivacySettings().params());
    keys["source"] = addTypes("source", sourceTypes(), config::onDemandParam(&on));
    keys["stages"] = addList("stage", stageTypes(), enabled);
    keys["sinks"] = addList("sink", sinkTypes(), enabled);
    // Nothing is known of the source's type here, or of the names that a file gives.
    keys["set"] = mapOf(addressed_);
    keys["set"]["patternProperties"][fmt::format("^(?!({})\\.)", join(addresses_, "|"))] = true;
    keys["set"]["patternProperties"]["^day_night\\.night\\."] = true;
    keys["set"]["description"] = "section.param: value entries, as --set takes them.";

    Json schema = mapOf(std::move(keys));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#";
    schema["$comment"] = "Generated from the parameter tables by `ispd reference --schema`.";
    schema["title"] = "ispd configuration";
    schema["definitions"] = definitions_;
    return schema;
  }

private:
  /// An empty section is the same as none.
  static Json mapOf(Json properties) {
    return {{"type", Json::array({"object", "null"})},
            {"properties", std::move(properties)},
            {"additionalProperties", false}};
  }

  Json& define(const std::string& definition, const Params& params) {
    Json properties = Json::object();
    for (const Param& param : params)
      properties[param.name()] = schemaOf(param);
    return definitions_[definition] = mapOf(std::move(properties));
  }

  void addAddress(const std::string& address, const std::string& definition, const Params& params) {
    addresses_.push_back(address);
    for (const Param& param : params)
      addressed_[address + "." + param.name()] = referenceTo(definition + "/properties/" + param.name());
  }

  Json addFixed(const std::string& name, const Params& params) {
    define(name, params);
    addAddress(name, name, params);
    return referenceTo(name);
  }

  /// A type's name, or a map with its `type` and parameters.
  template <typename Type>
  Json addTypes(const std::string& kind, const std::vector<Type>& types, const Param& common) {
    Json names = Json::array();
    Json rules = Json::array();
    for (const Type& type : types) {
      const std::string name(type.name);
      const std::string definition = fmt::format("{}_{}", kind, name);
      const auto instance = type.create();
      Params params = instance->params();
      params.push_back(common);
      Json& properties = define(definition, params)["properties"];
      properties["type"] = {{"description", std::string(type.summary)}};
      if (kind != "source") {
        properties["name"] = textLike("^[^., =]+$");
        addAddress(name, definition, params);
      }
      names.push_back(name);
      const Json matches{{"required", Json::array({"type"})}, {"properties", {{"type", {{"const", name}}}}}};
      rules.push_back({{"if", matches}, {"then", referenceTo(definition)}});
    }
    const Json map{{"properties", {{"type", {{"enum", names}}}}}, {"allOf", rules}};
    return {{"if", {{"type", Json::array({"object", "null"})}}}, {"then", map}, {"else", {{"enum", names}}}};
  }

  template <typename Type>
  Json addList(const std::string& kind, const std::vector<Type>& types, const Param& common) {
    Json item = addTypes(kind, types, common);
    item["required"] = Json::array({"type"});
    return {{"type", Json::array({"array", "null"})}, {"items", std::move(item)}};
  }

  Json definitions_ = Json::object();
  Json addressed_ = Json::object();
  std::vector<std::string> addresses_;
};

}  // namespace

void schema() {
  fmt::print("{}\n", SchemaBuilder().build().dump(1));
}

}  // namespace ispd::cli
