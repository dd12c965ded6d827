#include "daemon/sources/simulated/test_targets.h"

#include <array>

#include "daemon/sources/simulated/shapes.h"
#include "daemon/sources/simulated/stroke_font.h"
#include "isp/calibration/chart_colors.h"

namespace ispd::simulated {
namespace {

constexpr Color kInk{0.015f, 0.016f, 0.022f};

Layer star(Point centre, float radius) {
  return {Box::around(centre, radius), [=](Point at, float pitch) {
            constexpr float kSpokes = 36;
            const Point offset = at - centre;
            const float period = 2 * kPi * offset.length() / kSpokes;
            const float phase = std::atan2(offset.y, offset.x) * kSpokes / (2 * kPi);
            const float spoke = coverage((std::abs(phase - std::round(phase)) - 0.25f) * period, pitch);
            return Paint::over(kInk, spoke * coverage(offset.length() - radius, pitch));
          }};
}

}  // namespace

Point chartPatchCentre(int column, int row) {
  constexpr float kSpacing = 62;
  return {745 + kSpacing * column, 478 + kSpacing * row};
}

void addColorChart(Drawing& drawing) {
  const Point first = chartPatchCentre(0, 0);
  const Point last = chartPatchCentre(5, 3);
  const Box card = Box{first.x, first.y, last.x, last.y + 10}.grown(42);
  drawing.push_back(boxShadow({card.left + 30, card.top + 26, card.right + 48, card.bottom - 4}, 26, 0.55f));
  drawing.push_back(boxShadow({card.left, card.bottom - 20, card.right + 14, card.bottom + 5}, 8, 0.8f));
  drawing.push_back(panel(card, plain(Color::grey(0.07f)), 8));
  drawing.push_back(panel(card.grown(-1.5f).moved({0.7f, 0.7f}), plain(Color::grey(0.012f)), 7));
  const auto colors = calibration::chartColors();
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 6; ++column) {
      const Box patch = Box::around(chartPatchCentre(column, row), 26);
      const auto [red, green, blue] = colors[6 * row + column];
      drawing.push_back(panel(patch, plain({red, green, blue}), 2));
    }
  }
  addText(drawing, "24 PATCH COLOUR CHART", {(first.x + last.x) / 2, card.bottom - 13}, 8, Color::grey(0.5f));
}

void addResolutionPrint(Drawing& drawing) {
  const Box frame{1050, 84, 1540, 350};
  drawing.push_back(boxShadow(frame.moved({12, 10}), 14, 0.6f));
  drawing.push_back(panel(frame, [](Point at) {
    return Color{0.06f, 0.032f, 0.02f} * (1 + 0.3f * mottle(at.x / 30, at.y / 2));
  }));
  drawing.push_back(panel(frame.grown(-10), plain({0.42f, 0.28f, 0.09f})));
  drawing.push_back(panel(frame.grown(-13), [=](Point at) {
    const float sheltered = ramp(22, 12, std::min(at.x - frame.left, at.y - frame.top));
    return Color{0.78f, 0.76f, 0.7f} * (1 - (at.x - frame.left) / 2200 - 0.4f * sheltered);
  }));
  drawing.push_back(star({1172, 217}, 92));

  addText(drawing, "ISPD", {1396, 142}, 36, {0.35f, 0.03f, 0.025f});
  const std::array<std::pair<std::string_view, float>, 7> lines{{
      {"RAW LIGHT IN", 18},
      {"CLEAN VIDEO OUT", 14},
      {"THE QUICK BROWN FOX", 11},
      {"JUMPS OVER THE LAZY DOG", 9},
      {"0123456789 9876543210", 7.5f},
      {"SIX WAXED LEMONS IN A BLUE BOWL", 6},
      {"A QUIET ROOM JUST BEFORE THE SUN SETS", 5},
  }};
  float top = 178;
  for (const auto& [text, height] : lines) {
    addText(drawing, text, {1396, top + height / 2}, height, kInk);
    top += height + 11;
  }
}

}  // namespace ispd::simulated
