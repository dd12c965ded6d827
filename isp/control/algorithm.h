#pragma once

#include <array>
#include <optional>

#include "isp/control/ambient_light.h"
#include "isp/control/exposure.h"
#include "isp/control/focus.h"
#include "isp/control/statistics.h"
#include "isp/image/sensor_profile.h"

/// The control loops, or 3A. Algorithms turn statistics into each frame's controls and into requests to the
/// sensor. Stages only apply the controls.
namespace ispd {

/// What the chain's stages ask of the algorithms. A part is absent if no stage applies it, and a value in it
/// is absent where the user left it at auto.
struct ChainSettings {
  struct Levels {
    std::optional<std::array<float, 4>> black;
    std::optional<float> white;
  };
  struct Balance {
    std::optional<Vector3> gains;
  };
  struct Gain {
    std::optional<float> gain;
    float most = 1;
    float ceiling = kShoulderCeiling;  ///< The highlights' level, over white, that the tone curve can take.
  };

  std::optional<Levels> levels;
  std::optional<float> shadingStrength;
  std::optional<Balance> balance;
  std::optional<Gain> gain;
  std::optional<float> localToneStrength;

  bool empty() const { return !levels && !shadingStrength && !balance && !gain && !localToneStrength; }
};

/// What the owner of the camera asks of them.
struct CameraSettings {
  ExposureSettings exposure;
  /// Absent unless AE is to drive the sensor.
  std::optional<ExposureLimits> limits;
  /// The exposure that the sensor was last given, in milliseconds times gain; 0 if none.
  float requested = 0;
  /// The time between frames at the stream's full rate.
  float frameMs = 1000 / 30.0f;
  /// Present while the light may step on any frame, as when a lamp comes on: by how many times it may rise.
  /// Each frame is then measured before it is developed.
  std::optional<float> lightStep;
  FocusSettings focus;
  /// Absent unless AF is to drive a lens.
  std::optional<FocusStatus> lens;
};

/// What an algorithm has to go on.
struct ControlContext {
  const FrameFormat& input;
  const SensorProfile& sensor;
  const ChainSettings& chain;
  const CameraSettings& camera;
  /// Null unless the plan measures.
  const Statistics* statistics = nullptr;
};

/// What the algorithms have decided for a frame. Levels are fractions of the format's largest count.
struct FrameControls {
  FrameMetadata metadata;
  /// For each place of the sensor's top-left 2x2, and their mean.
  std::array<float, 4> blacks{};
  float black = 0;
  float white = 1;
  /// Of the samples as they arrive.
  SensorNoise sensorNoise;
  /// How far rounding moves even the mean of many samples, just above black.
  float roundingError = 0;
  /// What is added to light, over white, so that noise stays above zero when its square root is taken.
  float lift = 0;
  /// The gains for LSC, if any. A new table has a new version.
  const ShadingTable* shading = nullptr;
  int shadingVersion = 0;
  /// The least of them is 1.
  Vector3 balance{1, 1, 1};
  float kelvin = kUsualKelvin;
  /// The share of the colour that the CCM takes away, against the cast of infrared light.
  float desaturation = 0;
  float digitalGain = 1;
  /// For local tone mapping: the share of each stop under the highlights that is given back, and the most
  /// stops.
  float compression = 0;
  float mostOpening = 0;
  AntiFlicker flicker;
  /// The light on the scene; 0 if the exposure is unknown.
  float lux = 0;
  AmbientLight ambient;
};

/// What should change on the camera.
struct SensorRequest {
  std::optional<ExposureRequest> exposure;
  std::optional<FocusStatus> lens;
};

/// One control loop. Its members are its running state, and each clip starts with a new one.
class Algorithm {
public:
  virtual ~Algorithm() = default;

  /// Before a frame's passes, with the statistics of a frame a fixed distance back. What the algorithms after
  /// this one decide is still as it was for the frame before.
  virtual void prepare(const ControlContext& context, FrameControls& frame) = 0;

  /// When a frame has come out, with its own statistics.
  virtual void process(const ControlContext& /*context*/, const FrameControls& /*frame*/,
                       SensorRequest& /*request*/) {}
};

/// A step from `current` towards `target` that is small enough not to flicker.
inline float ease(float current, float target) {
  constexpr float kSpeed = 0.15f;
  return current + kSpeed * (target - current);
}

}  // namespace ispd
