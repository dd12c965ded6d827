#pragma once

#include <functional>
#include <vector>

#include "isp/image/sensor_mapping.h"
#include "isp/pipeline/motion_planes.h"

namespace ispd {

class Planner;

/// What a picture's values mean.
struct ColorState {
  enum class Primaries { Sensor, Srgb };
  enum class Transfer {
    Counts,  ///< The sensor's, with black still in them.
    Linear,
    Root,  ///< See RootConversion.
    Display
  };

  Primaries primaries = Primaries::Srgb;
  Transfer transfer = Transfer::Display;
  /// Whether a grey has equal channels.
  bool balanced = true;
  /// Whether every channel ends at white. Gains before the demosaic leave each to saturate at its own level.
  bool clipped = true;
  /// Whether noise has been averaged away, which biases square roots.
  bool averaged = false;

  /// Whether the values can still be turned back into the light that the sensor measured.
  bool sceneReferred() const { return transfer != Transfer::Display; }
};

/// The picture at some point of the chain.
struct Picture {
  ColorModel model = ColorModel::Rgb;
  ColorState color;
  SensorMapping mapping;
  BayerOrder order = BayerOrder::Rggb;
  YuvEncoding encoding;
  Image image;
  /// A side plane for each of the image's, of half its size: the share of the noise variance that denoising
  /// has left.
  Image remainingNoise;
  /// A stage that moves pixels adjusts these two, or else clears them.
  Motion motion;
  Plane halvedLuma;
  /// It has been 4:2:0, so going back to that loses next to nothing.
  bool halvedChroma = false;
  /// Work that stages leave for each output to plan, once the picture has the output's size.
  std::vector<std::function<void(Planner&)>> finishing;

  Size size() const { return image.main.size(); }
};

}  // namespace ispd
