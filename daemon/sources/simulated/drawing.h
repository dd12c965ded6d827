#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "isp/base/geometry.h"
#include "isp/base/point.h"

namespace ispd::simulated {

constexpr float kPi = std::numbers::pi_v<float>;

struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  static Box around(Point centre, float radius) {
    return Box{centre.x, centre.y, centre.x, centre.y}.grown(radius);
  }
  Box grown(float by) const { return {left - by, top - by, right + by, bottom + by}; }
  Box moved(Point by) const { return {left + by.x, top + by.y, right + by.x, bottom + by.y}; }
};

/// Linear sRGB; 1 is a perfect white in the light that falls on the colour chart.
struct Color {
  float r = 0;
  float g = 0;
  float b = 0;

  static Color grey(float level) { return {level, level, level}; }
  Color operator+(Color other) const { return {r + other.r, g + other.g, b + other.b}; }
  Color operator*(float factor) const { return {r * factor, g * factor, b * factor}; }
};

inline float saturate(float value) {
  return std::min(std::max(value, 0.0f), 1.0f);
}

template <typename T>
T mix(T from, T to, float share) {
  return from * (1 - share) + to * share;
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
inline float ramp(float from, float to, float value) {
  const float t = saturate((value - from) / (to - from));
  return t * t * (3 - 2 * t);
}

/// How much of a sample `pitch` wide a shape covers, whose edge is `distance` away (negative inside).
inline float coverage(float distance, float pitch) {
  return saturate(0.5f - distance / pitch);
}

/// What a layer does to the light behind it: behind * keep + add. This serves surfaces, shadows and beams.
struct Paint {
  Color add;
  float keep = 1;

  static Paint over(Color color, float opacity) { return {color * opacity, 1 - opacity}; }
  static Paint times(float factor) { return {{}, factor}; }
};

struct Layer {
  Box bounds;
  std::function<Paint(Point at, float pitch)> paint;
};

/// Layers, from the back to the front.
using Drawing = std::vector<Layer>;

/// Samples laid over the scene: a sensor's pixels, or the finer ones of the backdrop.
struct Grid {
  Size size;
  Point corner;  ///< The outer corner of the top-left sample.
  float pitch = 1;

  Point centreOf(int x, int y) const { return corner + Point{x + 0.5f, y + 0.5f} * pitch; }

  /// Calls apply(x, paint) wherever a layer touches row `y`, back to front.
  template <typename Apply>
  void paintRow(const Drawing& drawing, int y, Apply apply) const {
    const auto column = [&](float x) {
      return static_cast<int>(std::clamp((x - corner.x) / pitch, 0.0f, static_cast<float>(size.width)));
    };
    const float sceneY = centreOf(0, y).y;
    for (const Layer& layer : drawing) {
      const Box bounds = layer.bounds.grown(pitch);
      if (sceneY < bounds.top || sceneY > bounds.bottom)
        continue;
      for (int x = column(bounds.left), end = column(bounds.right + pitch); x < end; ++x)
        apply(x, layer.paint(centreOf(x, y), pitch));
    }
  }
};

}  // namespace ispd::simulated
