#include "daemon/sources/simulated/stroke_font.h"

#include <array>

#include "daemon/sources/simulated/shapes.h"

namespace ispd::simulated {
namespace {

// Each pair of digits is an x, y on a grid 4 wide and 6 high. A space lifts the pen.
// clang-format off
constexpr std::array<std::string_view, 26> kLetters{
    "062046 1434", "3342413000063645443303", "4130100105163645", "00304145360600", "40000646 0333",
    "400006 0333", "41301001051636454323", "0006 4046 0343", "1030 2026 1636", "4045361605",
    "0006 4004 2246", "000646", "0600234046", "06004640", "100105163645413010", "06003041423303",
    "100105163645413010 2446", "06003041423303 2346", "413010010213334445361605", "0040 2026",
    "000516364540", "002640", "0016223640", "0046 4006", "002340 2326", "00400646"};
constexpr std::array<std::string_view, 10> kDigits{
    "100105163645413010 3214", "112026 1636", "01103041420646", "01103041423323 334445361605", "36300444",
    "400002324345361605", "30100105163645443303", "004016", "13020110304142331304051636454433",
    "16364541301001021343"};
// clang-format on
constexpr Point kGlyphSize{4, 6};
constexpr float kAdvance = 5.7f;
constexpr float kPenRadius = 0.42f;

std::string_view strokesOf(char character) {
  if (character >= 'A' && character <= 'Z')
    return kLetters[character - 'A'];
  return character >= '0' && character <= '9' ? kDigits[character - '0'] : "";
}

float distanceToStrokes(Point at, std::string_view strokes) {
  const auto point = [&](size_t i) { return Point{float(strokes[i] - '0'), float(strokes[i + 1] - '0')}; };
  float nearest = 1e9f;
  for (size_t i = 0; i + 3 < strokes.size(); i += 2) {
    if (strokes[i + 2] == ' ')
      ++i;
    else
      nearest = std::min(nearest, distanceToSegment(at, point(i), point(i + 2)));
  }
  return nearest;
}

}  // namespace

void addText(Drawing& drawing, std::string_view text, Point centre, float height, Color ink) {
  const float unit = height / kGlyphSize.y;
  Point corner =
      centre - Point{kAdvance * (float(text.size()) - 1) + kGlyphSize.x, kGlyphSize.y} * (unit / 2);
  for (char character : text) {
    const Box box = Box{0, 0, kGlyphSize.x * unit, height}.moved(corner).grown(kPenRadius * unit);
    drawing.push_back({box, [=, strokes = strokesOf(character)](Point at, float pitch) {
                         const float distance = distanceToStrokes((at - corner) * (1 / unit), strokes);
                         return Paint::over(ink, coverage((distance - kPenRadius) * unit, pitch));
                       }});
    corner.x += kAdvance * unit;
  }
}

}  // namespace ispd::simulated
