#include "daemon/control/geometry_report.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace ispd {
namespace {

/// Rows of nodes that span `from`. Each holds its place in `to`, as shares of that.
template <typename Map>
nlohmann::json gridOf(int cells, Size from, Size to, Map map) {
  const auto share = [](float place, int length) { return std::round(1e5 * place / length) / 1e5; };
  nlohmann::json rows;
  for (int row = 0; row <= cells; ++row) {
    nlohmann::json& nodes = rows.emplace_back();
    for (int column = 0; column <= cells; ++column) {
      const auto [x, y] = map({float(column) * from.width / cells, float(row) * from.height / cells});
      nodes.push_back({share(x, to.width), share(y, to.height)});
    }
  }
  return rows;
}

}  // namespace

nlohmann::json geometryReport(const PictureInfo& picture, Size frame) {
  using Place = SensorMapping::Place;
  const SensorMapping& mapping = picture.mapping;
  // Enough to follow a wide lens to half a pixel at 1080p.
  const int cells = mapping.isWarped() ? 48 : 1;
  return {
      {"size", {picture.size.width, picture.size.height}},
      {"sensor_size", {frame.width, frame.height}},
      {"to_sensor", gridOf(cells, picture.size, frame, [&](Place at) { return mapping.toSensor(at); })},
      {"from_sensor", gridOf(cells, frame, picture.size, [&](Place at) { return mapping.fromSensor(at); })}};
}

}  // namespace ispd
