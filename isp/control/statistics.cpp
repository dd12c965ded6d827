#include "isp/control/statistics.h"

#include <algorithm>
#include <numeric>

namespace ispd {

StatisticsParams StatisticsParams::forFrame(Size frame) {
  constexpr int kCellsPerZone = 4;
  // Sensors saturate a little under their largest count.
  constexpr float kClip = 0.93f;
  return {{std::clamp(frame.width / 8, 1, kCellsPerZone * StatisticsTotals::kZones.width),
           std::clamp(frame.height / 8, 1, kCellsPerZone * StatisticsTotals::kZones.height)},
          0,
          kClip};
}

Vector3 StatisticsTotals::Zone::mean(float black) const {
  const float scale = 1 / (kLevelUnit * cells);
  return {sums[0] * scale - black, sums[1] * scale - black, sums[2] * scale - black};
}

float Statistics::percentile(float share) const {
  const auto& bins = totals.histogram;
  float left = share * std::accumulate(bins.begin(), bins.end(), 0.0f);
  for (size_t bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin] > 0 && left <= bins[bin]) {
      const float root = (bin + left / bins[bin]) / bins.size();
      return root * root;
    }
    left -= bins[bin];
  }
  return 1;
}

uint32_t Statistics::cells() const {
  uint32_t count = 0;
  for (const StatisticsTotals::Zone& zone : totals.zones)
    count += zone.cells;
  return count;
}

}  // namespace ispd
