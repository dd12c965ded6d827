#include "isp/control/focus_search.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <span>

namespace ispd {

FocusSearch::Step FocusSearch::add(float position, const Sharpness& sharpness) {
  samples_.insert(std::ranges::upper_bound(samples_, position, {}, &Sample::position),
                  {position, sharpness.contrast, sharpness.error});
  const size_t best = std::ranges::max_element(samples_, {}, &Sample::contrast) - samples_.begin();
  if (const std::optional<float> next = stepOutwards(best))
    return {Step::Kind::Try, *next};
  if (std::ranges::none_of(samples_, [&](const Sample& own) { return isClearlyUnder(own, samples_[best]); }))
    return {Step::Kind::Failed, start_};
  return closeIn(best);
}

bool FocusSearch::isClearlyUnder(const Sample& sample, const Sample& best) const {
  // Shake and what moves change the contrast by some percent.
  constexpr float kSame = 0.12f;
  return best.contrast - sample.contrast >
         std::max(kSame * best.contrast, 4 * std::hypot(sample.error, best.error));
}

std::optional<float> FocusSearch::stepOutwards(size_t best) {
  const auto fallsAmong = [&](std::span<const Sample> side) {
    return std::ranges::any_of(side, [&](const Sample& own) { return isClearlyUnder(own, samples_[best]); });
  };
  const float lowest = samples_.front().position;
  const float highest = samples_.back().position;
  const bool openBelow = lowest > 0 && !fallsAmong(std::span(samples_).first(best));
  const bool openAbove = highest < 1 && !fallsAmong(std::span(samples_).subspan(best));
  if (!openBelow && !openAbove)
    return std::nullopt;
  // While the contrast gives no hint, the peak is more likely on the side with more room.
  const bool up = openAbove && (!openBelow || 1 - highest > lowest);
  const float next = up ? highest + stride_ : lowest - stride_;
  // A longer stride could pass over a peak whose flanks are lost in noise.
  stride_ = std::min(1.6f * stride_, 0.25f);
  constexpr float kNearEnd = 0.04f;
  return next < kNearEnd ? 0 : next > 1 - kNearEnd ? 1 : next;
}

/// Contrast falls with the blur's width on edges, and with its square on texture. This power of it is between
/// the two, and so is nearly a parabola in the position. It is 1 for the best sample.
float FocusSearch::blurOf(const Sample& sample, const Sample& best) {
  return std::pow(best.contrast / std::max(sample.contrast, 1e-3f * best.contrast), 1.7f);
}

/// By least squares. Far samples count for little, since that is where the curve differs between scenes.
FocusSearch::Parabola FocusSearch::fitAround(const Sample& best) const {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d moments = Eigen::Vector3d::Zero();
  for (const Sample& sample : samples_) {
    const double x = sample.position - best.position;
    const double blur = blurOf(sample, best);
    const double weight = 1 / (blur * blur * (1 + 0.1 * blur * blur));
    const Eigen::Vector3d powers(1, x, x * x);
    normal += weight * powers * powers.transpose();
    moments += weight * blur * powers;
  }
  const Eigen::Vector3d terms = normal.ldlt().solve(moments);
  if (!(terms[2] > 0))
    return {best.position, 0};
  return {static_cast<float>(best.position - terms[1] / (2 * terms[2])), static_cast<float>(terms[2])};
}

FocusSearch::Step FocusSearch::closeIn(size_t best) const {
  // Each takes three frames.
  constexpr size_t kLeastSamples = 6;
  constexpr size_t kUsualSamples = 8;
  constexpr size_t kMostSamples = 12;
  if (samples_.size() < 3)
    return {Step::Kind::Try, (samples_.front().position + samples_.back().position) / 2};
  const Sample& peak = samples_[best];
  float below = 0;
  float above = 1;
  for (const Sample& sample : samples_) {
    if (isClearlyUnder(sample, peak) && sample.position < peak.position)
      below = sample.position;
    else if (isClearlyUnder(sample, peak))
      above = std::min(above, sample.position);
  }
  const Parabola fit = fitAround(peak);
  const float vertex = std::clamp(fit.vertex, below, above);
  // Where the blur has doubled. The flanks there tell more of the peak's place than its flat top does.
  const float width = std::clamp(1 / std::sqrt(fit.curvature + 1), 0.005f, 0.25f);

  const auto hasSample = [&](float from, float to) {
    return std::ranges::any_of(samples_, [&](const Sample& own) {
      return own.position >= vertex + from * width && own.position <= vertex + to * width;
    });
  };
  const bool hasTop = hasSample(-0.7f, 0.7f);
  if (samples_.size() >= (hasTop ? kUsualSamples : kMostSamples))
    return {Step::Kind::Found, vertex};
  if (!hasTop)
    return {Step::Kind::Try, vertex};
  // At an end of the travel, one flank has to do for both.
  const float lower = vertex - width >= 0 ? -1 : 0.5f;
  const float upper = vertex + width <= 1 ? 1 : -0.5f;
  for (const float side : {lower, upper}) {
    if (!hasSample(side - 0.35f * std::abs(side), side + 0.35f * std::abs(side)))
      return {Step::Kind::Try, vertex + side * width};
  }
  // Fewer would leave too much to the noise in one.
  if (samples_.size() < kLeastSamples)
    return {Step::Kind::Try, vertex + (samples_.size() % 2 ? lower : upper) * 0.8f * width};
  return {Step::Kind::Found, vertex};
}

}  // namespace ispd
