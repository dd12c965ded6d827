#include "isp/calibration/lattice.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <set>

namespace ispd::calibration {
namespace {

/// Blobs in horizontal bands, each sorted from left to right, to find those near a place quickly.
class BlobIndex {
public:
  explicit BlobIndex(const std::vector<Blob>& blobs) {
    for (const Blob& blob : blobs)
      bands_[bandOf(blob.centre.y)].push_back(&blob);
    for (auto& [number, band] : bands_)
      std::ranges::sort(band, {}, acrossOf);
  }

  /// The blob of about the size of `like`, within `reach` of a place, with the least cost under `limit`.
  template <typename Cost>
  const Blob* best(const Blob& like, Point place, float reach, float limit, Cost costOf) const {
    // Noise eats into some patches more than into others.
    constexpr float kMostAreaRatio = 3;
    const Blob* found = nullptr;
    const auto end = bands_.upper_bound(bandOf(place.y + reach));
    for (auto band = bands_.lower_bound(bandOf(place.y - reach)); band != end; ++band) {
      for (auto next = std::ranges::lower_bound(band->second, place.x - reach, {}, acrossOf);
           next != band->second.end() && acrossOf(*next) <= place.x + reach; ++next) {
        const Blob& blob = **next;
        if (&blob == &like || blob.area > kMostAreaRatio * like.area ||
            like.area > kMostAreaRatio * blob.area)
          continue;
        if (const float cost = costOf(blob.centre - place); cost < limit) {
          limit = cost;
          found = &blob;
        }
      }
    }
    return found;
  }

private:
  static int bandOf(float y) { return static_cast<int>(y) / 32; }
  static float acrossOf(const Blob* blob) { return blob->centre.x; }

  std::map<int, std::vector<const Blob*>> bands_;
};

/// A blob of a lattice, and the steps from it to the next column and row.
struct LatticeNode {
  const Blob* blob;
  Point across;
  Point down;
  int column = 0;
  int row = 0;
};

/// Takes the steps from the nearest neighbour, and from the nearest that is at right angles to it.
std::optional<LatticeNode> seedAt(const Blob& blob, const BlobIndex& index) {
  // In sides of the blob. Little is left of a small patch between its blurred edges.
  constexpr float kFarthest = 4;
  constexpr float kLimit = kFarthest * kFarthest;
  const float reach = kFarthest * std::sqrt(12 * std::max(blob.xx, blob.yy));
  const Blob* first =
      index.best(blob, blob.centre, reach, kLimit, [&](Point to) { return blob.dot(to, to); });
  if (!first)
    return std::nullopt;
  const Point across = first->centre - blob.centre;
  const Blob* second = index.best(blob, blob.centre, reach, kLimit, [&](Point to) {
    const float along = blob.dot(to, across);
    return 3 * along * along < blob.dot(to, to) * blob.dot(across, across) ? blob.dot(to, to) : kLimit;
  });
  if (!second)
    return std::nullopt;
  return LatticeNode{&blob, across, second->centre - blob.centre};
}

/// Each blob predicts its eight neighbours, and hands them its steps as they turned out.
Lattice growFrom(const LatticeNode& seed, const BlobIndex& index) {
  constexpr float kTolerance = 0.2f;  // In steps.
  Lattice lattice{{{0, 0}, seed.blob}};
  std::set<const Blob*> taken{seed.blob};
  for (std::deque<LatticeNode> open{seed}; !open.empty(); open.pop_front()) {
    const LatticeNode node = open.front();
    const float cell = node.across.cross(node.down);
    const float reach =
        kTolerance * (std::hypot(node.across.x, node.across.y) + std::hypot(node.down.x, node.down.y));
    for (const auto& [right, below] :
         {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}) {
      LatticeNode next{nullptr, node.across, node.down, node.column + right, node.row + below};
      if (lattice.contains({next.column, next.row}))
        continue;
      const Point expected = node.blob->centre + node.across * right + node.down * below;
      next.blob = index.best(*node.blob, expected, reach, kTolerance, [&](Point miss) {
        return std::hypot(miss.cross(node.down), miss.cross(node.across)) / std::abs(cell);
      });
      if (!next.blob || !taken.insert(next.blob).second)
        continue;
      const Point correction = (next.blob->centre - expected) * (0.6f / (right * right + below * below));
      next.across = next.across + correction * right;
      next.down = next.down + correction * below;
      lattice[{next.column, next.row}] = next.blob;
      open.push_back(next);
    }
  }
  return lattice;
}

}  // namespace

std::vector<Lattice> findLattices(const std::vector<Blob>& blobs, size_t fewest) {
  // A seed can take a diagonal for a row, so a blob stays a seed until it has been in several lattices.
  constexpr int kMostUses = 4;
  // One this large is surely right, and too costly to grow again.
  constexpr size_t kWall = 200;
  const BlobIndex index(blobs);
  std::vector<int> uses(blobs.size());
  std::vector<Lattice> lattices;
  for (size_t i = 0; i < blobs.size(); ++i) {
    const std::optional<LatticeNode> seed = uses[i] < kMostUses ? seedAt(blobs[i], index) : std::nullopt;
    Lattice lattice = seed ? growFrom(*seed, index) : Lattice{};
    if (lattice.size() < fewest)
      continue;
    for (const auto& [place, blob] : lattice)
      uses[blob - blobs.data()] += lattice.size() > kWall ? kMostUses : 1;
    lattices.push_back(std::move(lattice));
  }
  return lattices;
}

}  // namespace ispd::calibration
