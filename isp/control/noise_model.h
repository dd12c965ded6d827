#pragma once

#include <array>
#include <functional>
#include <optional>

#include "isp/base/matrix.h"
#include "isp/image/pixel_format.h"
#include "isp/image/sensor_profile.h"

namespace ispd {

namespace kernel {
#include "cl_kernels/noise_params.h"
}

struct PlaneNoise {
  kernel::NoiseCurve curve{};
  /// How much more the mean of a window varies than white noise would make it.
  float correlation = 1;
  /// The variance of what will be mid-grey.
  float midGrey = 0;
};

/// How a picture's values relate to those of the finished one.
struct ValueScale {
  float black = 0;
  float midGrey = 0.5f;
  float level = 1.0f / 255;  ///< An 8-bit level at mid-grey. Users give noise and thresholds in these.
};

/// Carries the source's noise through the chain, on a ramp of greys.
class NoiseModel {
public:
  enum class Channels { Luma, Chroma, HalvedChroma, Rgb };

  /// Factors on the variance of one sample, and on that of a large window's mean.
  struct Change {
    float sample = 1;
    float window = 1;
  };

  NoiseModel() : NoiseModel({}, ColorModel::Mono) {}
  NoiseModel(SensorNoise noise, ColorModel source);

  // What stages do to the picture.
  void amplify(float gain);
  void balance(const Vector3& gains);
  void mix(const Matrix3& matrix) { mix_ = matrix * mix_; }
  void applyCurve(const std::function<float(float)>& curve);
  void scaleVariance(float share) { share_ *= share; }
  /// Says where black and mid-grey are in the picture's values, and how large a level of the finished picture
  /// is.
  void setScale(ValueScale scale) { scale_ = scale; }
  const ValueScale& scale() const { return scale_; }
  void resample(Change luma, Change chroma);
  /// Replaces the estimate with a standard deviation that the user gave, in 8-bit levels.
  void assume(float sigma);

  PlaneNoise of(Channels channels) const;
  /// Of raw samples, with the gains so far.
  SensorNoise ofSamples(size_t channel = 1) const { return noise_.amplified(gains_[channel]); }
  /// Green's, so far.
  float gain() const { return gains_[1]; }
  /// The share of the variance that denoising has left everywhere.
  float share() const { return share_; }

private:
  struct Grey {
    float light = 0;  ///< Once balanced.
    float value = 0;
    float slope = 1;  ///< Of value over light.
  };

  /// What each source channel's variance counts for, in one sample and in a large window's mean.
  struct Weights {
    Vector3 sample{};
    Vector3 window{};
  };

  Vector3 sourceVariance(const Grey& grey) const;
  Weights weightsOf(Channels channels) const;

  SensorNoise noise_;
  ColorModel source_;
  Vector3 gains_{1, 1, 1};
  Matrix3 mix_;
  float share_ = 1;
  ValueScale scale_;
  Change luma_;
  Change chroma_;
  std::optional<float> assumedVariance_;
  std::array<Grey, 33> greys_;
};

}  // namespace ispd
