#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "isp/calibration/calibration.h"
#include "isp/calibration/chart_colors.h"

namespace ispd::test {

/// A made-up capture of a board of coloured squares among clutter, in 12 bits with black at 256.
struct ChartScene {
  using Place = std::array<float, 2>;

  Size size{320, 240};
  Place centre{160, 120};
  float pitch = 24;  ///< In pixels, at the board's centre.
  float turn = 0;    ///< In degrees, as is the slant.
  float slant = 0;
  float slantAxis = 0;
  bool mirrored = false;
  float barrel = 0;      ///< The share by which the frame's corners are drawn in.
  float vignetting = 0;  ///< The share of light that they lose.
  float gap = 0.14f;
  Vector3 light{0.45f, 0.75f, 0.4f};  ///< What a perfect white reads.
  float overlap = 0.2f;               ///< Of the sensor's filters.
  float noise = 0.005f;               ///< At mid-grey, over full scale.
  int clutter = 30;
  int hotPixelPitch = 0;  ///< One pixel in each square of this side is hot.
  unsigned seed = 1;
  Size grid{6, 4};
  std::vector<Vector3> squares = [] {
    const auto colors = calibration::chartColors();
    return std::vector(colors.begin(), colors.end());
  }();

  static SensorProfile known() { return {.blackLevel = {{kBlack, kBlack, kBlack, kBlack}}}; }

  /// What a pixel sees, in squares from the centre of the first.
  Place onBoard(Place pixel) const {
    const float stretch = 1 + barrel * radiusSquared(pixel);
    Place place;
    for (const int axis : {0, 1}) {
      const float middle = (axis ? size.height : size.width) / 2.0f;
      place[axis] = (middle + (pixel[axis] - middle) * stretch - centre[axis]) / pitch;
    }
    place = turned(place, -slantAxis);
    // The camera is 12 squares away.
    const float depth =
        std::max(std::cos(slant * kDegree) - place[0] * std::sin(slant * kDegree) / 12, 1e-3f);
    place = turned({place[0] / depth, place[1] * std::cos(slant * kDegree) / depth}, slantAxis - turn);
    return {(mirrored ? -place[0] : place[0]) + (grid.width - 1) / 2.0f, place[1] + (grid.height - 1) / 2.0f};
  }

  /// How far the worst of the corners is from its patch's centre, in patches.
  float missOf(const calibration::ChartCorners& corners) const {
    constexpr calibration::ChartCorners kTrue{{{0, 0}, {5, 0}, {5, 3}, {0, 3}}};
    float worst = 0;
    for (size_t i = 0; i < 4; ++i) {
      const Place place = onBoard(corners[i]);
      worst = std::max(worst, std::hypot(place[0] - kTrue[i][0], place[1] - kTrue[i][1]));
    }
    return worst;
  }

  calibration::Capture capture() const {
    std::mt19937 random(seed);
    const std::vector<Vector3> behind = backdrop(random);
    std::normal_distribution<float> normal;
    const FrameFormat format{PixelFormat::named("SGRBG12"), size};
    std::vector<uint8_t> bytes;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const int c = colorAt(format.pixel.order, x, y);
        float level = 0;
        for (const Place& blur : {Place{-0.6f, -0.2f}, {0.2f, -0.6f}, {0.6f, 0.2f}, {-0.2f, 0.6f}}) {
          const Vector3 color = colorSeen({x + blur[0], y + blur[1]}, behind[y * size.width + x]);
          level += std::lerp(color[c], c == 1 ? (color[0] + color[2]) / 2 : color[1], overlap) / 4;
        }
        level *= light[c] * (1 - vignetting * radiusSquared({1.0f * x, 1.0f * y}));
        level += noise * std::sqrt(level / 0.18f + 0.1f) * normal(random);
        if (hotPixelPitch > 0 && x % hotPixelPitch == 0 && y % hotPixelPitch == 0)
          level = 1;
        const long count = std::lround(4095 * std::clamp(kBlack + (1 - kBlack) * level, 0.0f, 1.0f));
        bytes.insert(bytes.end(), {static_cast<uint8_t>(count), static_cast<uint8_t>(count >> 8)});
      }
    }
    return calibration::Capture({&format, bytes});
  }

private:
  static constexpr float kBlack = 256.0f / 4095;
  static constexpr float kDegree = std::numbers::pi_v<float> / 180;

  static Place turned(Place place, float degrees) {
    const float cosine = std::cos(degrees * kDegree);
    const float sine = std::sin(degrees * kDegree);
    return {cosine * place[0] - sine * place[1], sine * place[0] + cosine * place[1]};
  }

  float radiusSquared(Place pixel) const {
    const float x = 2 * pixel[0] - size.width;
    const float y = 2 * pixel[1] - size.height;
    return (x * x + y * y) / (size.width * size.width + size.height * size.height);
  }

  Vector3 colorSeen(Place pixel, const Vector3& behind) const {
    constexpr Vector3 kFrame{0.02f, 0.02f, 0.02f};
    const auto [x, y] = onBoard(pixel);
    if (x < -0.7f || y < -0.7f || x > grid.width - 0.3f || y > grid.height - 0.3f)
      return behind;
    const float column = std::clamp(std::round(x), 0.0f, grid.width - 1.0f);
    const float row = std::clamp(std::round(y), 0.0f, grid.height - 1.0f);
    if (std::max(std::abs(x - column), std::abs(y - row)) > (1 - gap) / 2)
      return kFrame;
    return squares[std::lround(row * grid.width + column) % squares.size()];
  }

  /// Boxes of any colour, many of a patch's size.
  std::vector<Vector3> backdrop(std::mt19937& random) const {
    const auto share = [&] { return std::generate_canonical<float, 24>(random); };
    std::vector<Vector3> colors(size.area(), {0.3f, 0.28f, 0.25f});
    for (int box = 0; box < clutter; ++box) {
      const Vector3 color{share(), share(), share()};
      const auto left = static_cast<int>(share() * size.width);
      const auto top = static_cast<int>(share() * size.height);
      const float right = std::min<float>(size.width, left + pitch * (0.3f + 2 * share()));
      const float bottom = std::min<float>(size.height, top + pitch * (0.3f + 2 * share()));
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x)
          colors[y * size.width + x] = color;
      }
    }
    return colors;
  }
};

}  // namespace ispd::test
