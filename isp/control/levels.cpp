#include "isp/control/levels.h"

#include <algorithm>
#include <cmath>

namespace ispd {

float estimateBlackLevel(const Statistics& statistics) {
  // Enough to pass over a few dead lines.
  constexpr float kDarkestShare = 0.005f;
  const auto& bins = statistics.totals.darkest;
  const float wanted = kDarkestShare * statistics.cells();
  size_t bin = 0;
  for (uint32_t count = 0; bin < bins.size(); ++bin) {
    count += bins[bin];
    if (count > wanted)
      break;
  }
  return StatisticsTotals::kDarkRange * bin / bins.size();
}

float estimateGain(const Statistics& statistics, float black, const Vector3& gains, float ceiling) {
  // Averaging square roots weighs light about as the eye does, so that a lamp does not darken the room.
  constexpr float kTargetRoot = 0.47f;
  constexpr float kProtectedShare = 0.97f;
  constexpr float kDarkest = 1e-3f;
  float roots = 0;
  float cells = 0;
  for (const StatisticsTotals::Zone& zone : statistics.totals.zones) {
    if (zone.cells > 0) {
      // The brightest channel, because a red flower clips long before its luma is high.
      const auto [red, green, blue] = Matrix3::diagonal(gains) * zone.mean(black);
      roots += zone.cells * std::sqrt(std::max({red, green, blue, 0.0f}));
    }
    roots += zone.clippedCells;
    cells += zone.cells + zone.clippedCells;
  }
  const float rootGain = kTargetRoot / std::max(roots / std::max(cells, 1.0f), kDarkest);
  const float highlights = gains[1] * statistics.percentile(kProtectedShare);
  return std::min(rootGain * rootGain, ceiling / std::max(highlights, kDarkest));
}

}  // namespace ispd
