#pragma once

#include <cstdint>

namespace ispd::simulated {

/// SplitMix64. The standard library's distributions differ between implementations; these do not.
class Random {
public:
  /// Each `stream` of a seed is a sequence of its own.
  Random(uint64_t seed, uint64_t stream) : state_(scramble(scramble(seed) + stream)) {}

  /// From 0 up to 1.
  float uniform() { return static_cast<float>(next() >> 40) * 0x1p-24f; }
  int below(int limit) { return static_cast<int>(next() % limit); }

  /// Of mean 0 and variance 1. A sum of eight bytes is cheap, and bell-shaped out to 4.9.
  float gaussian() {
    constexpr uint64_t kEvenBytes = 0x00ff00ff00ff00ff;
    constexpr float kMean = 8 * 127.5f;
    constexpr float kDeviation = 209.02f;
    const uint64_t bytes = next();
    const uint64_t pairs = (bytes & kEvenBytes) + ((bytes >> 8) & kEvenBytes);
    const auto sum = static_cast<int>((pairs * 0x0001000100010001) >> 48);
    return (static_cast<float>(sum) - kMean) * (1 / kDeviation);
  }

private:
  static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  uint64_t state_;
};

}  // namespace ispd::simulated
