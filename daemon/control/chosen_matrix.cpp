#include "daemon/control/chosen_matrix.h"

#include <map>
#include <nlohmann/json.hpp>

#include "isp/base/text.h"

namespace ispd {

void applyChosenMatrix(const nlohmann::json& sections, SensorProfile& sensor) {
  for (const nlohmann::json& section : sections) {
    if (section.at("type") != "color_matrix")
      continue;
    std::map<std::string, std::string> values;
    for (const nlohmann::json& param : section.at("params"))
      values[param.at("name")] = param.at("value");
    if (values["enabled"] == "false" || values["matrix"] == "auto")
      continue;
    const std::vector<double> numbers = parseNumbers(values["matrix"]);
    sensor.colorMatrices.entries = {{}};
    for (size_t i = 0; i < 9; ++i)
      sensor.colorMatrices.entries[0].value.rows[i / 3][i % 3] = static_cast<float>(numbers.at(i));
  }
}

}  // namespace ispd
