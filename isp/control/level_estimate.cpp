#include "isp/control/level_estimate.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "isp/control/noise_estimate.h"

namespace ispd {
namespace {

/// In counts of 12 bits. The rarer a pedestal is, the more it costs.
constexpr std::array<BlackCandidate, 8> kPedestals{
    {{256, 0}, {0, 0.5f}, {240, 0.6f}, {200, 0.8f}, {64, 1.2f}, {128, 1.2f}, {168, 2}, {512, 2.5f}}};
static_assert(kPedestals.size() + 1 == BlackCandidates().size());

constexpr float kBinUnit = kernel::BIN_LEVEL_UNIT;

/// A frame's colours, with black still in them.
struct Shadows {
  Vector3 darkest{};
  Vector3 scene{};
  /// Levels that are this close cannot be told apart.
  float tolerance = 0;
};

Vector3 sceneMean(const Statistics& statistics) {
  Vector3 mean{};
  const auto cells = static_cast<float>(std::max(statistics.cells(), 1u));
  for (const kernel::Zone& zone : statistics.totals.zones) {
    const Vector3 color = zoneMean(zone, 0);
    for (size_t c = 0; c < 3; ++c)
      mean[c] += color[c] * zone.cells / cells;
  }
  return mean;
}

/// A colour sensor sees most scenes as green. A mono one does not, nor is balanced data so.
bool hasSensorCast(const Vector3& scene, float black) {
  return scene[1] - black > 1.2f * (std::min(scene[0], scene[2]) - black);
}

std::optional<Shadows> measureShadows(const Statistics& statistics, float count) {
  constexpr float kDarkestShare = 0.005f;
  constexpr float kLeastCells = 4;
  const float wanted = std::max(kDarkestShare * statistics.cells(), kLeastCells);
  Shadows shadows;
  float cells = 0;
  float scatter = 0;
  for (const kernel::DarkBin& bin : statistics.totals.darkest) {
    cells += bin.cells;
    scatter += bin.scatter / kBinUnit;
    for (size_t c = 0; c < 3; ++c)
      shadows.darkest[c] += bin.sums[c] / kBinUnit;
    if (cells >= wanted)
      break;
  }
  if (cells < kLeastCells)
    return std::nullopt;
  for (float& level : shadows.darkest)
    level /= cells;
  shadows.scene = sceneMean(statistics);
  // About two standard errors, on top of the drift of a sensor's own clamp.
  shadows.tolerance = std::max(1.0f / 4096, count / 4) + 2 * scatter / (cells * std::sqrt(cells));
  return shadows;
}

/// Nothing is darker than black. The darkest things are seldom far above it, and on the whole they have the
/// colour of the light, as the scene has. Under a wrong black they turn green or magenta.
float costOf(float black, const Shadows& shadows) {
  // The usual difference in a colour's log ratio.
  constexpr float kColorSpread = 0.25f;
  // The cost rises with the darkest light over the mean, until the scene is plainly a flat one.
  constexpr float kFlat = 0.4f;
  constexpr float kFlatness = 6;
  const float least = (std::ranges::min(shadows.darkest) - black) / shadows.tolerance;
  const auto dark = [&](size_t c) { return std::max(shadows.darkest[c] - black, 0.0f) / shadows.tolerance; };
  const auto scene = [&](size_t c) { return std::max((shadows.scene[c] - black) / shadows.tolerance, 1.0f); };
  float cost =
      (least < 0 ? least * least / 2 : std::log1p(least)) + kFlatness * std::min(dark(1) / scene(1), kFlat);
  for (const size_t c : {0, 2}) {
    const float error = std::log((dark(c) + 2) / (dark(1) * scene(c) / scene(1) + 2)) / kColorSpread;
    // Student's t, since some dark things do have a strong colour.
    cost += 2.5f * std::log1p(error * error / 4);
  }
  return cost;
}

/// Where the darkest colour would turn neutral, if its weakest channel gets the usual half of the light.
BlackCandidate uncommonPedestal(const Shadows& shadows) {
  constexpr float kRarity = 2;
  constexpr float kRuledOut = 100;
  const auto [least, most] = std::ranges::minmax(shadows.darkest);
  const float black = std::max(2 * least - most, 0.0f);
  // Without colour and contrast, a grey would pass for black.
  const bool telling =
      hasSensorCast(shadows.scene, black) && shadows.scene[1] - black > 4 * (shadows.darkest[1] - black);
  return {black, (telling ? kRarity : kRuledOut) + std::log1p((most - least) / shadows.tolerance) / 2};
}

}  // namespace

std::optional<BlackCandidates> weighBlackLevels(const Statistics& statistics, float count) {
  const std::optional<Shadows> shadows = measureShadows(statistics, count);
  if (!shadows)
    return std::nullopt;
  BlackCandidates candidates;
  for (size_t i = 0; i < kPedestals.size(); ++i)
    candidates[i] = {kPedestals[i].level / 4096 * (1 + count), kPedestals[i].cost};
  candidates.back() = uncommonPedestal(*shadows);
  for (BlackCandidate& candidate : candidates)
    candidate.cost += costOf(candidate.level, *shadows);
  const float least = std::ranges::min(candidates, {}, &BlackCandidate::cost).cost;
  for (BlackCandidate& candidate : candidates)
    candidate.cost -= least;
  return candidates;
}

float usualBlackLevel(const Statistics& statistics) {
  float level = 1.0f / 16;
  for (const kernel::Zone& zone : statistics.totals.zones) {
    if (zone.cells > 0)
      level = std::min(level, std::ranges::min(zoneMean(zone, 0)));
  }
  return level;
}

std::optional<float> findSaturation(const Statistics& statistics, float count) {
  // A ceiling that differs from column to column spreads over this many bins.
  constexpr size_t kWidth = 3;
  // In counts. With less noise than this, a wall's samples are equal too.
  constexpr float kLeastNoise = 0.45f;
  const std::span bins(statistics.totals.brightest);
  const bool hasCast = hasSensorCast(sceneMean(statistics), statistics.black);
  uint32_t above = 0;
  for (size_t top = bins.size(); top >= kWidth; above += bins[--top].cells) {
    uint32_t cells = 0;
    uint32_t saturated = 0;
    float sum = 0;
    for (const kernel::BrightBin& bin : bins.subspan(top - kWidth, kWidth)) {
      // In balanced data a smooth white wall is as even as a ragged ceiling.
      const kernel::Pile even = hasCast ? bin.even : kernel::Pile{};
      cells += bin.cells;
      saturated += bin.equal.cells + even.cells;
      sum += bin.equal.level / kBinUnit + even.level / kBinUnit;
    }
    // A few brighter cells may be clusters of hot pixels.
    if (saturated < std::max(2u, 8 * above) || 4 * saturated < cells)
      continue;
    const float noise = std::sqrt(estimateNoise(statistics, true).variance(statistics.percentile(0.5f)));
    if (noise < kLeastNoise * count * statistics.codesPerCount() * statistics.shadowSlope)
      break;
    return std::round(sum / saturated / count) * count;
  }
  return std::nullopt;
}

bool passesLevel(const Statistics& statistics, float level) {
  uint32_t cells = 0;
  for (int bin = static_cast<int>(level * int{kernel::BRIGHT_BINS}) + 3; bin < kernel::BRIGHT_BINS; ++bin)
    cells += statistics.totals.brightest[bin].cells;
  return cells > 2;
}

}  // namespace ispd
