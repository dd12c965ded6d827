// Finds the 24-patch chart. At each scale, from the coarsest, it takes the areas of one colour that could be
// squares, and grows lattices from them. Tiles and keys make lattices too, so it is the colours that decide:
// every way of laying the chart on a lattice is tried, and kept if the patches' brightness, redness and
// blueness each rise and fall as the chart's do. A cast or an exposure changes none of those correlations.

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "isp/calibration/chart_colors.h"
#include "isp/calibration/chart_layout.h"
#include "isp/calibration/common.h"
#include "isp/calibration/lattice.h"

namespace ispd::calibration {
namespace {

/// Enough to fix a perspective, and to make a chance likeness rare.
constexpr size_t kFewestBlobs = 8;

/// What was seen of one patch.
struct Sighting {
  int patch = 0;
  Point centre;
  Vector3 color{};
  Vector3 traits{};  ///< From describeColors().
};
using Sightings = std::vector<Sighting>;

Point placeOnChart(int patch) {
  const int row = patch / ChartLayout::kColumns;
  return {static_cast<float>(patch % ChartLayout::kColumns), static_cast<float>(row)};
}

/// The logarithms of brightness, and of red and blue over green. The floor keeps noise out of dark channels.
Vector3 traitsOf(const Vector3& color, const Vector3& floor) {
  const auto level = [&](size_t c) { return std::log(std::max(color[c], 0.0f) + floor[c]); };
  return {(level(0) + 2 * level(1) + level(2)) / 4, level(0) - level(1), level(2) - level(1)};
}

/// The chart's, through filters that overlap as a sensor's do.
const std::vector<Vector3>& chartTraits() {
  static const std::vector<Vector3> kTraits = [] {
    constexpr Matrix3 kOverlap{{{{0.68f, 0.27f, 0.05f}, {0.13f, 0.70f, 0.17f}, {0.05f, 0.27f, 0.68f}}}};
    std::vector<Vector3> traits;
    for (const Vector3& color : chartColors())
      traits.push_back(traitsOf(kOverlap * color, {0.02f, 0.02f, 0.02f}));
    return traits;
  }();
  return kTraits;
}

void describeColors(Sightings& seen) {
  Vector3 floor{1e-6f, 1e-6f, 1e-6f};
  for (const Sighting& each : seen) {
    for (size_t c = 0; c < 3; ++c)
      floor[c] += 0.08f * std::max(each.color[c], 0.0f) / static_cast<float>(seen.size());
  }
  for (Sighting& each : seen)
    each.traits = traitsOf(each.color, floor);
}

/// The least of the three traits' correlations with the chart's. Red and blue may be swapped, so that the
/// calibration can say that they are.
float likenessOf(const Sightings& seen) {
  const auto count = static_cast<double>(seen.size());
  const std::vector<Vector3>& chart = chartTraits();
  const auto correlation = [&](size_t seenTrait, size_t trueTrait) {
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (const Sighting& each : seen) {
      const double a = each.traits[seenTrait];
      const double b = chart[each.patch][trueTrait];
      x += a;
      y += b;
      xx += a * a;
      xy += a * b;
      yy += b * b;
    }
    return static_cast<float>((count * xy - x * y) /
                              std::sqrt(std::max((count * xx - x * x) * (count * yy - y * y), 1e-6)));
  };
  return std::min(correlation(0, 0), std::max(std::min(correlation(1, 1), correlation(2, 2)),
                                              std::min(correlation(1, 2), correlation(2, 1))));
}

/// The perspective that takes places on the chart nearest to where their patches were seen.
class Homography {
public:
  explicit Homography(const Sightings& seen) : origin_(seen.front().centre) {
    using Vector8 = Eigen::Matrix<double, 8, 1>;
    Eigen::Matrix<double, 8, 8> normal = Eigen::Matrix<double, 8, 8>::Zero();
    Vector8 target = Vector8::Zero();
    for (const Sighting& each : seen) {
      const auto [u, v] = placeOnChart(each.patch);
      const auto [x, y] = each.centre - origin_;
      const Vector8 forX{u, v, 1, 0, 0, 0, -u * x, -v * x};
      const Vector8 forY{0, 0, 0, u, v, 1, -u * y, -v * y};
      normal += forX * forX.transpose() + forY * forY.transpose();
      target += forX * x + forY * y;
    }
    const Vector8 solution = normal.ldlt().solve(target);
    for (int i = 0; i < 8; ++i)
      matrix_.rows[i / 3][i % 3] = static_cast<float>(solution[i]);
  }

  Point at(Point place) const {
    const auto [x, y, weight] = matrix_ * Vector3{place.x, place.y, 1};
    return origin_ + Point{x / weight, y / weight};
  }

  /// How far a pixel lies from a place on the chart, in patches.
  float distance(Point place, Point pixel) const {
    const Point across = at(place + Point{0.5f, 0}) - at(place - Point{0.5f, 0});
    const Point down = at(place + Point{0, 0.5f}) - at(place - Point{0, 0.5f});
    const Point miss = pixel - at(place);
    return std::hypot(miss.cross(down), miss.cross(across)) / std::abs(across.cross(down));
  }

private:
  Point origin_;
  Matrix3 matrix_;
};

/// The colours in the middles of those patches that lie in the picture.
Sightings samplePatches(const Thumbnail& picture, const Homography& view) {
  Sightings seen;
  for (int patch = 0; patch < ChartLayout::kPatches; ++patch) {
    Sighting sighting{patch};
    int inside = 0;
    for (const float down : {-0.15f, 0.0f, 0.15f}) {
      for (const float across : {-0.15f, 0.0f, 0.15f}) {
        const auto [x, y] =
            (view.at(placeOnChart(patch) + Point{across, down}) + Point{0.5f, 0.5f}) * (1.0f / picture.step);
        if (!(x >= 0 && y >= 0 && x < picture.size.width && y < picture.size.height))
          continue;
        ++inside;
        for (size_t c = 0; c < 3; ++c)
          sighting.color[c] += picture.at(static_cast<int>(x), static_cast<int>(y))[c] / 9;
      }
    }
    if (inside == 9)
      seen.push_back(sighting);
  }
  describeColors(seen);
  return seen;
}

/// Fits again, to the largest blob in the middle of each patch, at whichever threshold it was found.
Homography refined(Homography view, const std::vector<std::vector<Blob>>& lists) {
  for (const float tolerance : {0.3f, 0.25f, 0.2f}) {
    Sightings seen;
    for (int patch = 0; patch < ChartLayout::kPatches; ++patch) {
      const Point place = placeOnChart(patch);
      const Point centre = view.at(place);
      const float cell =
          std::abs((view.at(place + Point{1, 0}) - centre).cross(view.at(place + Point{0, 1}) - centre));
      const Blob* largest = nullptr;
      for (const std::vector<Blob>& blobs : lists) {
        for (const Blob& blob : blobs) {
          const auto [x, y] = blob.centre - centre;
          if (x * x + y * y < cell && blob.area < cell && blob.area > (largest ? largest->area : cell / 16) &&
              view.distance(place, blob.centre) < tolerance)
            largest = &blob;
        }
      }
      if (largest)
        seen.push_back({patch, largest->centre});
    }
    // Fewer might all lie in two rows.
    if (seen.size() > ChartLayout::kPatches / 2)
      view = Homography(seen);
  }
  return view;
}

/// Calls `visit` with the blobs that the chart would cover, for each place, turn and mirror image.
template <typename Visit>
void forEachPlacement(const Lattice& lattice, Visit visit) {
  for (const bool turned : {false, true}) {
    const Size span = turned ? Size{ChartLayout::kRows, ChartLayout::kColumns}
                             : Size{ChartLayout::kColumns, ChartLayout::kRows};
    // By the first column and row that the chart covers.
    std::map<std::pair<int, int>, Sightings> windows;
    for (const auto& [place, blob] : lattice) {
      for (int y = 0; y < span.height; ++y) {
        for (int x = 0; x < span.width; ++x) {
          const int patch = turned ? x * ChartLayout::kColumns + y : y * ChartLayout::kColumns + x;
          windows[{place.first - x, place.second - y}].push_back({patch, blob->centre, blob->color});
        }
      }
    }
    for (auto& [first, seen] : windows) {
      if (seen.size() < kFewestBlobs)
        continue;
      describeColors(seen);
      // Mirroring and turning over, in turn, goes through all four.
      for (int flip = 0; flip < 4; ++flip) {
        for (Sighting& each : seen) {
          const int column = each.patch % ChartLayout::kColumns;
          each.patch = flip % 2 ? ChartLayout::kPatches - 1 - each.patch
                                : each.patch - column + (ChartLayout::kColumns - 1 - column);
        }
        visit(seen);
      }
    }
  }
}

std::optional<Homography> searchScale(const Thumbnail& picture, const std::vector<std::vector<Blob>>& lists) {
  constexpr float kPromising = 0.7f;
  constexpr float kConvincing = 0.8f;
  // A chart that is partly out of the frame is found too, so that the message can say so.
  constexpr size_t kFewestInside = 16;
  std::optional<Homography> best;
  float bestLikeness = kConvincing;
  for (const std::vector<Blob>& blobs : lists) {
    for (const Lattice& lattice : findLattices(blobs, kFewestBlobs)) {
      forEachPlacement(lattice, [&](const Sightings& seen) {
        if (likenessOf(seen) < kPromising)
          return;
        const Homography view = refined(Homography(seen), lists);
        const Sightings patches = samplePatches(picture, view);
        if (const float likeness = patches.size() >= kFewestInside ? likenessOf(patches) : 0;
            likeness > bestLikeness) {
          bestLikeness = likeness;
          best = view;
        }
      });
    }
  }
  return best;
}

}  // namespace

std::optional<ChartCorners> findChart(const Capture& capture, const SensorProfile& known) {
  constexpr int kShortestSide = 24;
  requireColor(capture);
  std::vector<Thumbnail> pyramid{Thumbnail::of(capture, Levels(capture, known))};
  while (std::min(pyramid.back().size.width, pyramid.back().size.height) >= 2 * kShortestSide)
    pyramid.push_back(pyramid.back().halved());

  for (size_t level = pyramid.size(); level-- > 0;) {
    std::optional<Homography> view = searchScale(pyramid[level], findBlobs(pyramid[level]));
    if (!view)
      continue;
    // Its patches are only a few pixels wide at the first scale that shows them.
    if (level > 0)
      view = refined(*view, findBlobs(pyramid[level - 1]));
    const auto corner = [&](int patch) {
      const auto [x, y] = view->at(placeOnChart(patch));
      return std::array{std::round(10 * x) / 10, std::round(10 * y) / 10};
    };
    return ChartCorners{corner(0), corner(5), corner(23), corner(18)};
  }
  return std::nullopt;
}

}  // namespace ispd::calibration
