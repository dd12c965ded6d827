#pragma once

#include <string>

#include "isp/pipeline/graph.h"

namespace ispd {

/// The picture at some point of the chain.
struct Picture {
  ColorModel model = ColorModel::Rgb;
  /// In proportion to light: from a sensor, and not yet through a tone curve.
  bool linear = false;
  BayerOrder order = BayerOrder::Rggb;
  YuvEncoding encoding;
  Image image;
  /// A side plane for each of the image's: the share of the noise variance that denoising has left.
  Image remainingNoise;

  Size size() const { return image.main.size(); }
};

/// What a stage adds its work through. Every stage's work goes in as passes of its own, fused afterwards.
class Planner {
public:
  Planner(Graph& graph, const Picture& picture, int lag) : graph_(graph), picture_(picture), lag_(lag) {}

  /// Names the passes that are added from now on.
  void beginStage(std::string name) { stage_ = std::move(name); }

  const FrameFormat& input() const { return graph_.input; }
  const SensorProfile& sensor() const { return graph_.sensor; }
  Picture& picture() { return picture_; }
  int lag() const { return lag_; }

  // These throw InputError, saying why, if the picture is not as the stage needs it.
  void requireDemosaiced() const;
  void requireLinear() const;

  /// Converts a colour picture, keeping its look. Mono stays mono.
  void convertToYuv();
  void convertToRgb();

  Plane addPlane(Size size, int channels, Size subsampling = {1, 1});
  Plane addPlaneLike(const Plane& plane);
  int addBuffer(BufferSpec spec);
  int addTable(const Table& table);
  void addPass(Pass pass);
  /// Runs `pass` from `plane` into a new plane like it, which takes its place.
  void filter(Plane& plane, Pass pass);
  void addFunction(PixelFunction function);
  void addConversion(const Image& from, const Image& to, std::vector<PixelFunction> functions = {});

  /// Makes FrameState::statistics available, and with it the measured noise.
  void useStatistics();
  /// Holds frames back, so that the stage can read planes aged down to -`frames`. Call it first.
  void lookAhead(int frames) { lag_ += frames; }

private:
  void convertColor(ColorModel model, const Image& to);

  Graph& graph_;
  Picture picture_;
  int lag_;
  std::string stage_;
};

/// `params` is an Affine.
PixelFunction affineFunction(KernelValue params);

}  // namespace ispd
