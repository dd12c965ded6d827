#pragma once

#include <cmath>

namespace ispd {

/// A place or a step in a picture, with y pointing down.
struct Point {
  float x = 0;
  float y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(float factor) const { return {x * factor, y * factor}; }
  float cross(Point other) const { return x * other.y - y * other.x; }
  float length() const { return std::sqrt(x * x + y * y); }
};

}  // namespace ispd
