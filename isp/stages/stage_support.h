#pragma once

#include "isp/base/error.h"
#include "isp/pipeline/frame_state.h"
#include "isp/pipeline/planner.h"
#include "isp/pipeline/stage.h"

/// What every stage includes.
namespace ispd {

inline NoiseModel::Channels noiseChannels(const Plane& plane) {
  using Channels = NoiseModel::Channels;
  if (plane.layout.channels == 2)
    return plane.layout.subsampling == Size{2, 2} ? Channels::HalvedChroma : Channels::Chroma;
  return plane.layout.channels == 3 ? Channels::Rgb : Channels::Luma;
}

}  // namespace ispd
