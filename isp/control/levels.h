#pragma once

#include "isp/control/statistics.h"

namespace ispd {

/// A guess for a sensor that nothing is known of: the darkest part of the picture, but no more than the 1/16
/// of full scale that most sensors use.
float estimateBlackLevel(const Statistics& statistics);

/// The gain on levels above `black` that exposes the picture well, while nearly all of it stays under
/// `ceiling`.
float estimateGain(const Statistics& statistics, float black, float ceiling);

}  // namespace ispd
