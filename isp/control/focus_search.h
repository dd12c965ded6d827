#pragma once

#include <optional>
#include <vector>

#include "isp/control/sharpness.h"

namespace ispd {

/// One search for the sharpest lens position. It steps outwards until the contrast has clearly fallen on both
/// sides of the best, and then closes in by fitting a parabola.
class FocusSearch {
public:
  struct Step {
    enum class Kind { Try, Found, Failed };

    Kind kind;
    float position;  ///< After a failure, where the search began.
  };

  explicit FocusSearch(float start) : start_(start) {}

  float start() const { return start_; }
  bool hasSamples() const { return !samples_.empty(); }
  /// Takes what was measured with the lens at rest, and says where it goes next.
  Step add(float position, const Sharpness& sharpness);

private:
  struct Sample {
    float position;
    float contrast;
    float error;
  };

  struct Parabola {
    float vertex;
    float curvature;
  };

  static float blurOf(const Sample& sample, const Sample& best);
  Parabola fitAround(const Sample& best) const;
  bool isClearlyUnder(const Sample& sample, const Sample& best) const;
  std::optional<float> stepOutwards(size_t best);
  Step closeIn(size_t best) const;

  std::vector<Sample> samples_;  ///< By position.
  float start_;
  float stride_ = 0.1f;
};

}  // namespace ispd
