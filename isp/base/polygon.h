#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace ispd {

/// Its corners in order, each x and y as shares of a picture's width and height.
using Polygon = std::vector<std::array<float, 2>>;
using Polygons = std::vector<Polygon>;

constexpr size_t kMostPolygons = 32;
constexpr size_t kMostCorners = 64;

/// Reads "[[[x, y], [x, y], [x, y]], ...]". Throws InputError unless each polygon encloses some of the
/// picture.
Polygons parsePolygons(std::string_view text, size_t most = kMostPolygons);
std::string toString(const Polygons& polygons);
/// With those of `more` that it lacks.
Polygons unionOf(Polygons polygons, const Polygons& more);

}  // namespace ispd
