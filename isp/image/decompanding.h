#pragma once

#include <array>
#include <vector>

namespace ispd {

/// The piecewise-linear (PWL) curve that makes a wide-range sensor's companded codes linear.
struct Decompanding {
  /// A code as a fraction of the format's largest count, and its light on any scale. None for a linear
  /// sensor.
  std::vector<std::array<float, 2>> knees;

  explicit operator bool() const { return !knees.empty(); }
  /// Whether there are two knees or more, with rising codes, and light that rises and never falls.
  bool valid() const;
  /// The first and last segments go on past their ends, which keeps the noise below black. With no knees,
  /// the code itself.
  float linear(float code) const;
  /// What lies between two codes; never 0.
  float range(float black, float white) const;
  /// How many times its own a step of one `count` is just above black, in light on which black and white stay
  /// where they are.
  float shadowSlope(float black, float white, float count) const;
  /// linear() for each code of a format.
  std::vector<float> table(int bits) const;
};

}  // namespace ispd
