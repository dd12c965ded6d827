#include "daemon/sources/simulated/backdrop.h"

namespace ispd::simulated {
namespace {

/// 100 MB. Views over 4 megapixels get fewer than two texels a pixel each way.
constexpr float kMostTexels = 16e6f;
/// Leaves room for highlights of eight times white.
constexpr float kWhiteTexel = 8192;

Grid gridAround(const Grid& view, float margin) {
  const Point pixels{view.size.width + 2 * margin, view.size.height + 2 * margin};
  const float density = std::min(2.0f, std::sqrt(kMostTexels / (pixels.x * pixels.y)));
  const auto texels = [&](float length) { return std::max(static_cast<int>(length * density) + 2, 3); };
  return {{texels(pixels.x), texels(pixels.y)},
          view.corner - Point{margin, margin} * view.pitch,
          view.pitch / density};
}

}  // namespace

Backdrop::Backdrop(const Drawing& drawing, const Grid& view, float margin, const Matrix3& response)
    : grid_(gridAround(view, std::ceil(margin))), columns_(view.size.width) {
  for (auto& plane : planes_)
    plane.resize(grid_.size.area());
  std::vector<Color> row(grid_.size.width);
  size_t texel = 0;
  for (int y = 0; y < grid_.size.height; ++y) {
    std::fill(row.begin(), row.end(), Color{});
    grid_.paintRow(drawing, y, [&](int x, const Paint& paint) { row[x] = row[x] * paint.keep + paint.add; });
    for (const Color& color : row) {
      const Vector3 seen = response * Vector3{color.r, color.g, color.b};
      for (size_t channel = 0; channel < 3; ++channel)
        planes_[channel][texel] = std::clamp(seen[channel] * kWhiteTexel + 0.5f, 0.0f, 65535.0f);
      ++texel;
    }
  }
  aim(view);
}

Backdrop::Footprint Backdrop::footprint(float offset, int texelCount) const {
  // A footprint one texel wide interpolates linearly, which is what a view finer than the texels needs.
  const float width = std::max(view_.pitch / grid_.pitch, 1.0f);
  const float start = std::clamp(offset / grid_.pitch - width / 2, 0.0f, texelCount - width);
  const int first = std::min(static_cast<int>(start), texelCount - 3);
  const float upToSecond = saturate((first + 1 - start) / width);
  const float upToThird = saturate((first + 2 - start) / width);
  return {first, {upToSecond, upToThird - upToSecond, 1 - upToThird}};
}

void Backdrop::aim(const Grid& view) {
  view_ = view;
  for (int x = 0; x < view.size.width; ++x)
    columns_[x] = footprint(view.centreOf(x, 0).x - grid_.corner.x, grid_.size.width);
}

void Backdrop::sampleRow(int y, std::array<int, 2> channels, std::span<float> row) const {
  const Footprint rows = footprint(view_.centreOf(0, y).y - grid_.corner.y, grid_.size.height);
  const size_t stride = grid_.size.width;
  for (size_t parity = 0; parity < 2; ++parity) {
    const uint16_t* top = &planes_[channels[parity]][rows.first * stride];
    for (size_t x = parity; x < row.size(); x += 2) {
      const Footprint& column = columns_[x];
      const auto across = [&](size_t down) {
        const uint16_t* texels = top + down * stride + column.first;
        return dot(column.weights, {float(texels[0]), float(texels[1]), float(texels[2])});
      };
      row[x] = dot(rows.weights, {across(0), across(1), across(2)}) * (1 / kWhiteTexel);
    }
  }
}

}  // namespace ispd::simulated
