#pragma once

#include "isp/base/error.h"
#include "isp/pipeline/frame_state.h"
#include "isp/pipeline/planner.h"
#include "isp/pipeline/stage.h"

/// What every stage includes.
namespace ispd {

/// For a stage that knows the sensor's pixels by their places.
inline void requireSensorPixels(Planner& planner) {
  planner.requireLinear();
  if (planner.picture().model != planner.input().pixel.model ||
      planner.picture().size() != planner.input().size)
    throw InputError("it works on the sensor's own pixels; put it before demosaic, crop, rotate and scale");
}

inline NoiseModel::Channels noiseChannels(const Plane& plane) {
  using Channels = NoiseModel::Channels;
  if (plane.layout.channels == 2)
    return plane.layout.subsampling == Size{2, 2} ? Channels::HalvedChroma : Channels::Chroma;
  return plane.layout.channels == 3 ? Channels::Rgb : Channels::Luma;
}

}  // namespace ispd
