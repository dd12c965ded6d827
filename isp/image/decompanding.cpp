#include "isp/image/decompanding.h"

#include <algorithm>
#include <cmath>

namespace ispd {

bool Decompanding::valid() const {
  const auto turnsBack = [](const auto& from, const auto& to) { return to[0] <= from[0] || to[1] < from[1]; };
  return !knees.empty() && knees.front()[1] < knees.back()[1] &&
         std::ranges::adjacent_find(knees, turnsBack) == knees.end();
}

float Decompanding::linear(float code) const {
  if (knees.empty())
    return code;
  const auto to = std::partition_point(knees.begin() + 1, knees.end() - 1,
                                       [&](const auto& knee) { return knee[0] < code; });
  const auto from = to - 1;
  return std::lerp((*from)[1], (*to)[1], (code - (*from)[0]) / ((*to)[0] - (*from)[0]));
}

float Decompanding::range(float black, float white) const {
  return std::max(linear(white) - linear(black), 1e-9f);
}

float Decompanding::shadowSlope(float black, float white, float count) const {
  if (knees.empty())
    return 1;
  return (white - black) / range(black, white) * range(black + count, black + 2 * count) / count;
}

std::vector<float> Decompanding::table(int bits) const {
  const int largest = (1 << bits) - 1;
  std::vector<float> values;
  for (int code = 0; code <= largest; ++code)
    values.push_back(linear(static_cast<float>(code) / largest));
  return values;
}

}  // namespace ispd
