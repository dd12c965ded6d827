#pragma once

#include <span>

#include "isp/base/geometry.h"

namespace ispd::simulated {

/// Blurs one channel's light in place, about as a Gaussian of `sigma` pixels, which may be far under 1.
void defocus(std::span<float> plane, Size size, float sigma);

}  // namespace ispd::simulated
