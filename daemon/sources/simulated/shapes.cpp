#include "daemon/sources/simulated/shapes.h"

#include <array>

#include "daemon/sources/simulated/random.h"

namespace ispd::simulated {
namespace {

constexpr int kLatticeSide = 64;

const auto kLattice = [] {
  std::array<std::array<float, kLatticeSide>, kLatticeSide> lattice{};
  Random random(0, 0);
  for (auto& row : lattice) {
    for (float& value : row)
      value = 2 * random.uniform() - 1;
  }
  return lattice;
}();

/// A surface whose unit normal has `normal` as its x and y.
Color lit(Color albedo, Point normal, float gloss) {
  const float z = std::sqrt(saturate(1 - normal.x * normal.x - normal.y * normal.y));
  const float facing = -0.66f * normal.x - 0.48f * normal.y + 0.58f * z;
  const float bounce = 0.12f * saturate(0.6f * normal.x + 0.8f * normal.y) * (1 - z);
  const float offMirror = (normal - Point{-0.42f, -0.32f}).length();
  const float highlight = ramp(0.13f, 0.02f, offMirror) + 0.05f * ramp(0.5f, 0, offMirror);
  return albedo * (0.13f + 1.15f * ramp(-0.35f, 1.15f, facing) + bounce) +
         Color::grey(gloss * highlight * highlight + 0.05f * (1 - z) * (1 - z) * saturate(facing + 0.5f));
}

}  // namespace

Texture plain(Color color) {
  return [color](Point) { return color; };
}

float mottle(float x, float y) {
  const int column = static_cast<int>(x) - (x < 0);
  const int row = static_cast<int>(y) - (y < 0);
  const auto at = [&](int right, int down) {
    return kLattice[(row + down) & (kLatticeSide - 1)][(column + right) & (kLatticeSide - 1)];
  };
  const auto ease = [](float t) { return t * t * (3 - 2 * t); };
  const float across = ease(x - column);
  return mix(mix(at(0, 0), at(1, 0), across), mix(at(0, 1), at(1, 1), across), ease(y - row));
}

float distanceToBox(Point at, Box box, float rounding) {
  const float x = std::max(box.left - at.x, at.x - box.right) + rounding;
  const float y = std::max(box.top - at.y, at.y - box.bottom) + rounding;
  return (x > 0 && y > 0 ? Point{x, y}.length() : std::max(x, y)) - rounding;
}

float distanceToSegment(Point at, Point from, Point to) {
  const Point along = to - from;
  const Point offset = at - from;
  const float share =
      (offset.x * along.x + offset.y * along.y) / (along.x * along.x + along.y * along.y + 1e-9f);
  return (offset - along * saturate(share)).length();
}

Layer panel(Box box, Texture texture, float rounding) {
  return {box, [=, texture = std::move(texture)](Point at, float pitch) {
            return Paint::over(texture(at), coverage(distanceToBox(at, box, rounding), pitch));
          }};
}

Layer disc(Point centre, float radius, Color color) {
  return panel(Box::around(centre, radius), plain(color), radius);
}

Layer line(Point from, Point to, float width, Color color) {
  const Box box{std::min(from.x, to.x), std::min(from.y, to.y), std::max(from.x, to.x),
                std::max(from.y, to.y)};
  return {box.grown(width), [=](Point at, float pitch) {
            const float opacity = coverage(distanceToSegment(at, from, to) - width / 2, pitch);
            return Paint::over(color, std::min(opacity, width / pitch));
          }};
}

Layer leaf(Point base, Point tip, float width, Color baseColor, Color tipColor) {
  const float length = (tip - base).length();
  const Point axis = (tip - base) * (1 / length);
  return {Box::around(mix(base, tip, 0.5f), length / 2), [=](Point at, float pitch) {
            const Point offset = at - base;
            const float along = (offset.x * axis.x + offset.y * axis.y) / length;
            const float across = offset.x * axis.y - offset.y * axis.x;
            const float opacity = coverage(std::abs(across) - 2 * width * along * (1 - along), pitch);
            if (opacity == 0)
              return Paint{};
            const float fold = 1.1f - 0.35f * ramp(-1, 1, across) + 0.1f * mottle(across / 1.5f, along * 3);
            return Paint::over(mix(baseColor, tipColor, saturate(along)) * fold, opacity);
          }};
}

Layer ball(Point centre, float radius, Texture texture, float gloss) {
  return {Box::around(centre, radius), [=, texture = std::move(texture)](Point at, float pitch) {
            const float opacity = coverage((at - centre).length() - radius, pitch);
            if (opacity == 0)
              return Paint{};
            return Paint::over(lit(texture(at), (at - centre) * (1 / radius), gloss), opacity);
          }};
}

Layer pot(Box box, std::function<float(float)> profile, Texture texture, float gloss) {
  const float half = (box.right - box.left) / 2;
  const float height = box.bottom - box.top;
  // Seen from a little above, each ring of the pot sags in the middle.
  constexpr float kSag = 0.13f;
  return {
      box.grown(kSag * half),
      [=, profile = std::move(profile), texture = std::move(texture)](Point at, float pitch) {
        const float x = at.x - box.left - half;
        const float seenRadius = half * profile(saturate((at.y - box.top) / height));
        const float y = at.y - kSag * std::sqrt(std::max(seenRadius * seenRadius - x * x, 0.0f));
        const float level = saturate((at.y - box.top) / height);
        const float slope = (half * profile(level + 0.002f) - seenRadius) / (0.002f * height);
        const float upright = 1 / std::sqrt(1 + slope * slope);
        const float distance = std::max({(std::abs(x) - seenRadius) * upright, box.top - y, y - box.bottom});
        const Point normal = Point{x / seenRadius, -slope} * upright;
        return Paint::over(lit(texture({at.x, y}), normal, gloss), coverage(distance, pitch));
      }};
}

Layer boxShadow(Box box, float softness, float depth) {
  return {box.grown(softness), [=](Point at, float) {
            return Paint::times(1 - depth * ramp(softness, -softness, distanceToBox(at, box, softness)));
          }};
}

Layer ovalShadow(Point centre, Point radii, float depth) {
  return {Box{-radii.x, -radii.y, radii.x, radii.y}.moved(centre), [=](Point at, float) {
            const Point offset{(at.x - centre.x) / radii.x, (at.y - centre.y) / radii.y};
            return Paint::times(1 - depth * ramp(1, 0.25f, offset.length()));
          }};
}

}  // namespace ispd::simulated
