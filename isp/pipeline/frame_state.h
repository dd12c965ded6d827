#pragma once

#include "isp/control/levels.h"
#include "isp/control/noise_model.h"
#include "isp/control/statistics.h"
#include "isp/image/frame.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

/// Finished pictures are roughly light to this power.
constexpr float kDisplayPower = 1 / 2.2f;

/// What is known about a frame. It travels down the chain, and each stage adds what it applies.
struct FrameState {
  FrameMetadata metadata;
  /// The frames of this clip before it. Where there are none, nothing may be carried over.
  int64_t framesBefore = 0;
  /// The later frames that have arrived, up to any gap, for a stage that looks ahead.
  int framesAfter = 0;
  const SensorProfile* sensor = nullptr;
  const Metering* metering = nullptr;
  /// Of a frame a fixed distance back. Null unless a stage asked with Planner::useStatistics().
  const Statistics* statistics = nullptr;

  float black = 0;
  float white = 1;
  /// The table that lens_shading applies, if any.
  const ShadingTable* shading = nullptr;
  /// The light's colour temperature. Until white_balance has run, it is that of the frame before.
  float kelvin = kUsualKelvin;
  Vector3 balance{1, 1, 1};
  float digitalGain = 1;
  /// Pixels are roughly light to this power.
  float transferPower = 1;
  NoiseModel noise;

  bool first() const { return framesBefore == 0; }

  /// Moves an automatic setting towards `target`, slowly enough not to flicker.
  float ease(float current, float target) const {
    constexpr float kSpeed = 0.15f;
    return first() ? target : current + kSpeed * (target - current);
  }
};

}  // namespace ispd
