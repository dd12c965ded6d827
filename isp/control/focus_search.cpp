#include "isp/control/focus_search.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace ispd {

FocusSearch::Step FocusSearch::add(float position, const Sharpness& sharpness) {
  start_ = samples_.empty() ? position : start_;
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

FocusSearch::Step FocusSearch::closeIn(size_t best) const {
  constexpr size_t kMostSamples = 12;
  constexpr float kFinestStep = 0.003f;
  const Sample& peak = samples_[best];
  if (samples_.size() < 3)
    return {Step::Kind::Try, (samples_.front().position + samples_.back().position) / 2};

  // Contrast falls with the blur's width on edges, and with its square on texture. This power of it is
  // between the two, and so is nearly a parabola in the position, even far from the peak.
  const auto blur = [&](const Sample& sample) {
    return std::pow(peak.contrast / std::max(sample.contrast, 1e-4f * peak.contrast), 1.4f);
  };
  const size_t middle = std::clamp<size_t>(best, 1, samples_.size() - 2);
  const Sample &left = samples_[middle - 1], &centre = samples_[middle], &right = samples_[middle + 1];
  const float slope = (blur(centre) - blur(left)) / (centre.position - left.position);
  const float curvature = ((blur(right) - blur(centre)) / (right.position - centre.position) - slope) /
                          (right.position - left.position);
  const float below = samples_[best - (best > 0)].position;
  const float above = samples_[std::min(best + 1, samples_.size() - 1)].position;
  const float vertex =
      curvature > 0 ? std::clamp((left.position + centre.position - slope / curvature) / 2, below, above)
                    : peak.position;

  // The vertex is believed once it promises little, and the parabola rests on a sample near the peak.
  const float offset = vertex - peak.position;
  const bool nearlyThere = curvature * offset * offset < 0.05f;
  const bool wellFounded = std::ranges::any_of(samples_, [&](const Sample& own) {
    return &own != &peak && own.position >= below && own.position <= above && blur(own) < 2.5f;
  });
  if ((nearlyThere && wellFounded) || samples_.size() >= kMostSamples || above - below < 4 * kFinestStep)
    return {Step::Kind::Found, vertex};

  // A sample right beside another would tell nothing new.
  const bool up = nearlyThere ? above - peak.position > peak.position - below : offset > 0;
  const float room = up ? above - peak.position : peak.position - below;
  if (room < 2 * kFinestStep)
    return {Step::Kind::Found, peak.position};
  const float useful = curvature > 0 ? std::sqrt(0.3f / curvature) : room;
  const float step = std::clamp(std::max(std::abs(offset), useful), kFinestStep, 0.5f * room);
  return {Step::Kind::Try, peak.position + (up ? step : -step)};
}

}  // namespace ispd
