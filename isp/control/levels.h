#pragma once

#include "isp/control/statistics.h"

namespace ispd {

/// A guess for a sensor that nothing is known of: the darkest part of the picture, but no more than the 1/16
/// of full scale that most sensors use.
float estimateBlackLevel(const Statistics& statistics);

/// The gain, on top of `gains`, that exposes the levels above `black` well while nearly all of the picture
/// stays under `ceiling`.
float estimateGain(const Statistics& statistics, float black, const Vector3& gains, float ceiling);

}  // namespace ispd
