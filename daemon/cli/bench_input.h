#pragma once

#include <cstdint>
#include <vector>

#include "isp/image/frame.h"
#include "isp/image/sensor_profile.h"

namespace ispd::cli {

enum class BenchScene {
  DarkAndMoving,  ///< The worst case: no pass can leave anything out.
  LitAndStill
};

/// A few frames with the detail, noise and motion of real ones: a kernel's time can depend on what it sees.
struct BenchInput {
  std::vector<std::vector<uint8_t>> frames;
  SensorProfile sensor;
};

BenchInput makeBenchInput(const FrameFormat& format, BenchScene scene);

}  // namespace ispd::cli
