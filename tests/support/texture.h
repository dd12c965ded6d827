#pragma once

#include <cmath>

namespace ispd::test {

/// A picture from 0 to 1 that has a value at every place, so that it can be shifted exactly. Its waves are
/// from 11 to 250 pixels long, and run in all directions.
inline double texture(double x, double y) {
  double sum = 0.5;
  for (int wave = 0; wave < 15; ++wave) {
    const double along = x * std::cos(2.4 * wave) + y * std::sin(2.4 * wave);
    sum += 0.033 * std::sin(0.025 * std::pow(1.25, wave) * along + wave * wave);
  }
  return sum;
}

}  // namespace ispd::test
