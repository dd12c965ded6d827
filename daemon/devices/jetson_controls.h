#pragma once

#include <cstdint>

/// The private controls of NVIDIA's camera drivers, which no kernel header declares.
namespace ispd::jetson {

constexpr uint32_t kSensorMode = 0x009a2008;
constexpr uint32_t kGain = 0x009a2009;
constexpr uint32_t kExposure = 0x009a200a;   ///< In microseconds.
constexpr uint32_t kFrameRate = 0x009a200b;  ///< In millionths of a frame a second.
constexpr uint32_t kBypassMode = 0x009a2064;
constexpr uint32_t kOverrideEnable = 0x009a2065;
constexpr uint32_t kPreferredStride = 0x009a206e;

}  // namespace ispd::jetson
