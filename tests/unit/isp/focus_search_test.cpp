#include "isp/control/focus_search.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace ispd::test {
namespace {

struct SearchOutcome {
  FocusSearch::Step last;
  int samples;
};

SearchOutcome searchFrom(float start, const std::function<Sharpness(float)>& measure) {
  FocusSearch search(start);
  SearchOutcome outcome{{FocusSearch::Step::Kind::Try, start}, 0};
  for (; outcome.last.kind == FocusSearch::Step::Kind::Try && outcome.samples < 50; ++outcome.samples)
    outcome.last = search.add(outcome.last.position, measure(outcome.last.position));
  return outcome;
}

TEST(FocusSearch, FindsWideAndNarrowPeaksFromAnywhere) {
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<float>(random() % 10001) / 10000; };
  int late = 0;
  int soft = 0;
  constexpr int kSearches = 2000;
  for (int i = 0; i < kSearches; ++i) {
    const float peak = uniform();
    const float width = 0.03f * std::pow(8.0f, uniform());
    // From edges to texture.
    const float power = 0.5f + 0.5f * uniform();
    const auto contrastAt = [&](float position) {
      return std::pow(1 + std::pow((position - peak) / width, 2.0f), -power);
    };
    const auto [last, samples] = searchFrom(uniform(), [&](float position) {
      return Sharpness{contrastAt(position) * (0.99f + 0.02f * uniform()), 1e-3f};
    });
    ASSERT_EQ(last.kind, FocusSearch::Step::Kind::Found);
    ASSERT_LE(samples, 12);
    late += samples > 9 ? 1 : 0;
    soft += contrastAt(last.position) < 0.95f ? 1 : 0;
  }
  EXPECT_EQ(late, 0);
  EXPECT_LE(soft, kSearches / 200);
}

TEST(FocusSearch, GoesBackIfOnlyNoiseDiffers) {
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 1e-3f);
  for (const float start : {0.0f, 0.47f, 1.0f}) {
    const auto [last, samples] = searchFrom(start, [&](float) { return Sharpness{noise(random), 1e-3f}; });
    EXPECT_EQ(last.kind, FocusSearch::Step::Kind::Failed);
    EXPECT_EQ(last.position, start);
    EXPECT_LE(samples, 8);
  }
}

}  // namespace
}  // namespace ispd::test
