#include <algorithm>
#include <numeric>

#include "isp/control/levels.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace {

class BlackLevel final : public Stage {
public:
  Params params() override {
    return {{"level",
             &level_,
             {1, 4},
             {0, 65535},
             "Black in the sensor's counts: one number, or four for the top-left 2x2 in reading order. "
             "Auto takes the file's or the sensor's, or else the darkest part of the picture."},
            {"white", &white_, {1, 65535}, "The count at which the sensor saturates."}};
  }

  void plan(Planner& planner) override {
    if (!planner.picture().linear || planner.picture().image.main.buffer != Graph::kInputBuffer) {
      planner.requireLinear();
      throw InputError("its levels are in the sensor's own counts, so it must come first");
    }
    largest_ = static_cast<float>((1 << planner.input().pixel.bits) - 1);
    if (level_.size() == 2 || level_.size() == 3)
      throw InputError("level needs 1 or 4 numbers, not {}", level_.size());
    const float white = white_.value_or(planner.sensor().whiteLevel.value_or(1) * largest_);
    if (white > largest_)
      throw InputError("white is {}, outside the valid range for {}, 1 to {}", white,
                       planner.input().pixel.name, largest_);
    for (const float level : level_) {
      if (level >= white)
        throw InputError("level is {}, outside the valid range, 0 to under white ({})", level, white);
    }
    if (level_.empty() && !planner.sensor().blackLevel)
      planner.useStatistics();
    planner.addFunction({"black_level", "black_level", "BlackLevelParams", KernelValue::live(kernel_)});
  }

  void prepare(FrameState& frame) override {
    const std::array<float, 4> black = blackFor(frame);
    frame.black = std::accumulate(black.begin(), black.end(), 0.0f) / 4;
    frame.white = std::max(white_ ? *white_ / largest_ : frame.sensor->whiteLevel.value_or(1),
                           *std::max_element(black.begin(), black.end()) + 1 / largest_);
    for (size_t phase = 0; phase < 4; ++phase) {
      kernel_.scale[phase] = 1 / (frame.white - black[phase]);
      kernel_.offset[phase] = -black[phase] * kernel_.scale[phase];
    }
    frame.noise.amplify(1 / (frame.white - frame.black));
  }

  void takeOver(const Stage& old) override { guess_ = static_cast<const BlackLevel&>(old).guess_; }

private:
  std::array<float, 4> blackFor(const FrameState& frame) {
    const std::optional<float> before = std::exchange(guess_, std::nullopt);
    if (!level_.empty()) {
      const auto at = [&](size_t phase) { return level_[phase % level_.size()] / largest_; };
      return {at(0), at(1), at(2), at(3)};
    }
    if (frame.sensor->blackLevel)
      return *frame.sensor->blackLevel;
    // Nothing is darker than black, so the guess falls readily, and rises only to recover from a bad frame.
    constexpr float kRise = 0.002f;
    const float darkest = estimateBlackLevel(*frame.statistics);
    float guess = frame.first() ? darkest : before.value_or(darkest);
    guess = darkest < guess ? frame.ease(guess, darkest) : guess + kRise * (darkest - guess);
    guess_ = guess;
    return {guess, guess, guess, guess};
  }

  std::vector<float> level_;
  std::optional<float> white_;

  float largest_ = 1;
  std::optional<float> guess_;  ///< Empty while the level is known.
  struct {
    std::array<float, 4> scale;
    std::array<float, 4> offset;
  } kernel_{};
};

}  // namespace

std::unique_ptr<Stage> makeBlackLevel() {
  return std::make_unique<BlackLevel>();
}

}  // namespace ispd
