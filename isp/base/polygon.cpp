#include "isp/base/polygon.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

constexpr const char* kPolygonsForm =
    "needs a list of polygons, each a list of [x, y] corners, as in [[[0, 0], [0.5, 0], [0, 0.5]]]";

/// What a list holds, split at its own commas and not at those of the lists in it.
std::vector<std::string_view> listItems(std::string_view list) {
  list = trim(list);
  if (!list.starts_with('[') || !list.ends_with(']'))
    throw InputError("{}", kPolygonsForm);
  list = trim(list.substr(1, list.size() - 2));
  std::vector<std::string_view> items;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < list.size() && depth >= 0; ++i) {
    depth += (list[i] == '[') - (list[i] == ']');
    if (list[i] == ',' && depth == 0) {
      items.push_back(list.substr(start, i - start));
      start = i + 1;
    }
  }
  if (depth != 0)
    throw InputError("{}", kPolygonsForm);
  if (!list.empty())
    items.push_back(list.substr(start));
  return items;
}

Polygon::value_type parseCorner(std::string_view text) {
  const std::vector<std::string_view> numbers = listItems(text);
  if (numbers.size() != 2)
    throw InputError("{}", kPolygonsForm);
  const double x = parseNumber(numbers[0]), y = parseNumber(numbers[1]);
  if (std::min(x, y) < 0 || std::max(x, y) > 1)
    throw InputError("the corner [{}, {}] is outside the picture; give x and y as shares of it, from 0 to 1",
                     x, y);
  return {static_cast<float>(x), static_cast<float>(y)};
}

/// The signed area will not do, since that of a figure of eight is zero.
bool hasArea(const Polygon& corners) {
  // More than rounding gives to corners on one line.
  constexpr float kLeast = 2e-7f;
  const auto [x, y] = corners.front();
  const auto leavesLine = [x = x, y = y](const auto& a, const auto& b) {
    return std::abs((a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x)) > kLeast;
  };
  return std::ranges::adjacent_find(corners, leavesLine) != corners.end();
}

}  // namespace

Polygons parsePolygons(std::string_view text, size_t most) {
  const std::vector<std::string_view> items = listItems(text);
  if (items.size() > most)
    throw InputError("too many polygons; the limit is {}", most);
  Polygons polygons;
  for (const std::string_view item : items) {
    const std::vector<std::string_view> corners = listItems(item);
    if (corners.size() > kMostCorners)
      throw InputError("polygon {} has too many corners; the limit is {}", polygons.size() + 1, kMostCorners);
    Polygon& polygon = polygons.emplace_back(corners.size());
    std::ranges::transform(corners, polygon.begin(), parseCorner);
    if (polygon.empty() || !hasArea(polygon))
      throw InputError("polygon {} encloses nothing; it needs three corners that are not on one line",
                       polygons.size());
  }
  return polygons;
}

std::string toString(const Polygons& polygons) {
  std::vector<std::string> lists;
  for (const Polygon& polygon : polygons) {
    std::vector<std::string> corners;
    for (const auto& [x, y] : polygon)
      corners.push_back(fmt::format("[{}, {}]", x, y));
    lists.push_back(fmt::format("[{}]", join(corners)));
  }
  return fmt::format("[{}]", join(lists));
}

Polygons unionOf(Polygons polygons, const Polygons& more) {
  for (const Polygon& polygon : more) {
    if (std::ranges::count(polygons, polygon) == 0)
      polygons.push_back(polygon);
  }
  return polygons;
}

}  // namespace ispd
