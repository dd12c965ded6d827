#include "isp/pipeline/root_conversion.h"

#include <algorithm>
#include <cmath>

#include "isp/pipeline/frame_state.h"
#include "isp/pipeline/planner.h"

namespace ispd {

void RootConversion::plan(Planner& planner) {
  const bool toRoot = direction_ == Direction::ToRoot;
  const Planner::Naming naming(planner, toRoot ? "sqrt" : "square");
  ColorState& color = planner.picture().color;
  const char* function = toRoot ? "to_root" : color.averaged ? "from_root" : "from_plain_root";
  planner.addFunction({"root", function, "RootParams", KernelValue::live(kernel_)});
  color.transfer = toRoot ? ColorState::Transfer::Root : ColorState::Transfer::Linear;
  // Taking the root clips at white. Undoing the bias adds to that, as does any overshoot of the filters.
  color.clipped = toRoot || !color.averaged;
  mono_ = planner.picture().model == ColorModel::Mono;
}

void RootConversion::prepare(FrameState& frame) {
  const float lift = kernel_.lift = frame.lift;
  if (direction_ == Direction::FromRoot) {
    prepareBias(frame);
    frame.noise.applyCurve([&](float root) { return root * std::abs(root) * (1 + lift) - lift; });
    frame.noise.setScale({});
    frame.transferPower = 1;
    return;
  }
  const auto rootOf = [&](float light) { return std::sqrt(std::max(light + lift, 0.0f) / (1 + lift)); };
  frame.noise.applyCurve(rootOf);
  const float midGrey = std::pow(0.5f, 1 / kDisplayPower) / frame.digitalGain;
  const float lightPerLevel = kLevel * midGrey / (0.5f * kDisplayPower);
  frame.noise.setScale({rootOf(0), rootOf(midGrey), lightPerLevel / (2 * (1 + lift) * rootOf(midGrey))});
  frame.transferPower = 0.5f;
}

/// Squaring noisy roots gives light that is right on average. Whatever variance was averaged away is missing
/// from their squares, and without it greys would darken as the gain rises.
void RootConversion::prepareBias(const FrameState& frame) {
  const float removed = 1 - frame.noise.share() * frame.temporalShare;
  const bool clipsAtBlack = frame.black * frame.black < 0.25f * frame.sensorNoise.read;
  // Each colour rounds at its own lights, which bands dark greys in green and magenta. The balance and the
  // CCM enlarge that by about this much.
  constexpr float kBandingGain = 6;
  const float banding = kBandingGain * frame.noise.gain() * frame.roundingError;
  kernel_.neutral_below =
      mono_ ? 0 : removed * ((1 - removed) * frame.noise.ofSamples().read + banding * banding);
  kernel_.black_square = frame.lift / (1 + frame.lift);
  for (size_t c = 0; c < 3; ++c) {
    const SensorNoise noise = frame.noise.ofSamples(mono_ ? 1 : c);
    // What is missing is removed * (shot * light + read) / (4 * (light + lift)).
    kernel_.offset[c] = removed * noise.shot / 4 - frame.lift;
    kernel_.bias[c] = removed * (noise.read - noise.shot * frame.lift) / (4 * (1 + frame.lift));
    // The mean of the positive half of a Gaussian.
    kernel_.floor_mean[c] = clipsAtBlack ? std::max(0.4f * removed * std::sqrt(noise.read), 1e-12f) : 0;
  }
}

}  // namespace ispd
