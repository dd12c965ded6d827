#include "isp/image/masked_area.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "tests/support/errors.h"

namespace ispd {
namespace {

/// By the angle that the edges sweep, as seen from the place.
bool encloses(const Polygon& polygon, double x, double y) {
  double angle = 0;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const auto &a = polygon[i], &b = polygon[(i + 1) % polygon.size()];
    angle += std::atan2((a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x),
                        (a[0] - x) * (b[0] - x) + (a[1] - y) * (b[1] - y));
  }
  return std::abs(angle) > std::numbers::pi;
}

double distanceToEdges(const Polygon& polygon, Size size, double x, double y) {
  double least = HUGE_VAL;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const auto &a = polygon[i], &b = polygon[(i + 1) % polygon.size()];
    const double ax = a[0] * size.width - x, ay = a[1] * size.height - y;
    const double dx = (b[0] - a[0]) * size.width, dy = (b[1] - a[1]) * size.height;
    const double along = std::clamp(-(ax * dx + ay * dy) / (dx * dx + dy * dy), 0.0, 1.0);
    least = std::min(least, std::hypot(ax + along * dx, ay + along * dy));
  }
  return least;
}

TEST(MaskedArea, HidesEveryPixelThatAPolygonTouchesAndLittleElse) {
  const Size size{41, 29};
  std::mt19937 random(1);
  std::uniform_real_distribution<float> share;
  for (int round = 0; round < 30; ++round) {
    // Most of these are concave, and cross themselves.
    Polygon polygon(3 + round % 6);
    for (auto& corner : polygon)
      corner = {share(random), share(random)};
    const MaskedArea area({polygon}, size);
    for (int i = 0; i < size.area(); ++i) {
      const int x = i % size.width, y = i / size.width;
      bool touched = false;
      for (const double dx : {0.01, 0.5, 0.99}) {
        for (const double dy : {0.01, 0.5, 0.99})
          touched = touched || encloses(polygon, (x + dx) / size.width, (y + dy) / size.height);
      }
      if (touched || distanceToEdges(polygon, size, x + 0.5, y + 0.5) > 2.2) {
        ASSERT_EQ(area.touches(x, y, {1, 1}), touched) << toString({polygon}) << " at " << x << "," << y;
      }
    }
  }
}

TEST(MaskedArea, TakesARectangleOnTheGridExactly) {
  const MaskedArea area(parsePolygons("[[[0.1, 0.3], [0.7, 0.3], [0.7, 1], [0.1, 1]]]"), {1920, 1080});
  EXPECT_TRUE(area.runsOf(323).empty());
  for (const int row : {324, 1079}) {
    ASSERT_EQ(area.runsOf(row).size(), 1);
    EXPECT_EQ(area.runsOf(row)[0].first, 192);
    EXPECT_EQ(area.runsOf(row)[0].end, 1344);
  }
}

TEST(MaskedArea, RefusesWhatItCannotBlank) {
  const FrameFormat format{PixelFormat::namedInFile("BayerRG12p"), {8, 8}};
  std::vector<uint8_t> bytes(format.byteSize());
  const MaskedArea area(parsePolygons("[[[0, 0], [1, 0], [1, 1]]]"), format.size);
  EXPECT_TRUE(test::failsWith<Error>([&] { area.blank(format, bytes); }, {"cannot mask"}));
}

TEST(PolygonList, RefusesWhatWouldHideNothingOrSomethingElse) {
  EXPECT_EQ(toString(parsePolygons(" [[[0,0],[1, 0.50],[1,1]]] ")), "[[[0, 0], [1, 0.5], [1, 1]]]");
  EXPECT_TRUE(parsePolygons("[ ]").empty());
  std::string corners;
  for (size_t i = 0; i <= kMostCorners; ++i)
    corners += "[0, 0],";
  const std::vector<std::pair<std::string, const char*>> cases{
      {"", "list of polygons"},
      {"auto", "list of polygons"},
      {"[[0, 0], [1, 0], [1, 1]]", "list of polygons"},
      {"[[0.1, 0.1, 0.5, 0.5]]", "list of polygons"},
      {"[[[0, 0], [1, 0], [1, 1]]", "list of polygons"},
      {"[[[0, 0], [1, 0], [1, 1]]] [[[0, 0]]]", "list of polygons"},
      {"[[[0,1, 0,2], [1, 0], [1, 1]]]", "list of polygons"},
      {"[[[0, 0], [640, 0], [640, 480]]]", "from 0 to 1"},
      {"[[[0, 0], [nan, 0], [1, 1]]]", "not a number"},
      {"[[]]", "encloses nothing"},
      {"[[[0, 0], [1, 1]]]", "encloses nothing"},
      {"[[[0, 0], [1, 0], [1, 1]], [[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]]]", "polygon 2 encloses nothing"},
      {"[[" + corners + "]]", "the limit is 64"}};
  for (const auto& refused : cases)
    EXPECT_TRUE(test::failsWith([&] { parsePolygons(refused.first); }, {refused.second})) << refused.first;
}

}  // namespace
}  // namespace ispd
