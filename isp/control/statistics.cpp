#include "isp/control/statistics.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace ispd {

Vector3 zoneMean(const kernel::Zone& zone, float black) {
  if (zone.cells == 0)
    return {};
  const float scale = 1 / (static_cast<float>(kernel::LEVEL_UNIT) * zone.cells);
  return {zone.sums[0] * scale - black, zone.sums[1] * scale - black, zone.sums[2] * scale - black};
}

float Statistics::percentile(float share) const {
  const std::span bins(totals.histogram);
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

bool Statistics::isBlank() const {
  const auto unused = [](const auto& band) {
    return std::ranges::all_of(band, [](const kernel::NoiseBin& bin) { return bin.cells == 0; });
  };
  return std::ranges::all_of(totals.noise, unused) &&
         std::ranges::all_of(totals.zones, [&](const kernel::Zone& zone) {
           return zone.clipped_cells == 0 && zoneMean(zone, black)[1] < 1e-3f * shadowSlope;
         });
}

uint32_t Statistics::cells() const {
  uint32_t count = 0;
  for (const kernel::Zone& zone : totals.zones)
    count += zone.cells;
  return count;
}

int Statistics::codesPerCount() const {
  // No sensor has fewer than 8 bits.
  return totals.range_bits == 0 ? 1 : 1 << std::countr_zero(totals.range_bits | 256);
}

}  // namespace ispd
