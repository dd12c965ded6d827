#pragma once

#include <cstdint>

namespace ispd {

struct Size {
  int width = 0;
  int height = 0;

  bool empty() const { return width == 0 || height == 0; }
  int64_t area() const { return int64_t{width} * height; }
  bool operator==(const Size&) const = default;
};

struct Fraction {
  int numerator = 0;
  int denominator = 1;

  double value() const { return static_cast<double>(numerator) / denominator; }
  bool operator==(const Fraction&) const = default;
};

template <typename T>
constexpr T divideUp(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T roundUp(T value, T multiple) {
  return divideUp(value, multiple) * multiple;
}

}  // namespace ispd
