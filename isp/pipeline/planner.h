#pragma once

#include <string>

#include "isp/image/color.h"
#include "isp/pipeline/graph.h"
#include "isp/pipeline/picture.h"
#include "isp/pipeline/root_conversion.h"

namespace ispd {

/// What a stage adds its work through. Every stage's work goes in as passes of its own, fused afterwards.
class Planner {
public:
  Planner(Graph& graph, const Picture& picture, int lag) : graph_(graph), picture_(picture), lag_(lag) {}

  /// Names the passes that are added from now on.
  void beginStage(std::string name) { stage_ = std::move(name); }

  /// Gives passes another name while it lives, for work that stages share.
  class Naming {
  public:
    Naming(Planner& planner, std::string name)
        : planner_(planner), before_(std::exchange(planner.stage_, std::move(name))) {}
    Naming(const Naming&) = delete;
    Naming& operator=(const Naming&) = delete;
    ~Naming() { planner_.stage_ = std::move(before_); }

  private:
    Planner& planner_;
    std::string before_;
  };

  const FrameFormat& input() const { return graph_.input; }
  const SensorProfile& sensor() const { return graph_.sensor; }
  const MotionSettings& motion() const { return graph_.motion; }
  Picture& picture() { return picture_; }
  int lag() const { return lag_; }

  // These throw InputError, saying why, if the picture is not as the stage needs it.
  void requireDemosaiced() const;
  void requireSceneReferred() const;

  /// Converts a colour picture, keeping its look. Mono stays mono.
  void convertToYuv();
  void convertToRgb();
  /// To values in proportion to light, which are not YUV. Throws InputError if a tone curve has been applied.
  void convertToLinear();
  /// To square roots, if the picture is in proportion to light. See RootConversion.
  void convertToRoot();
  /// Cuts all channels off at white, unless they already are. Needed before any step that mixes them.
  void clipHighlights();

  Plane addPlane(Size size, int channels, Size subsampling = {1, 1});
  Plane addPlaneLike(const Plane& plane);
  /// With a sample for each 2x2 of `plane`.
  Plane addHalvedPlane(const Plane& plane, int channels);
  /// Has the pass that writes `luma` also write the mean of each 2x2, which saves reading it all again. Empty
  /// if no pass can.
  Plane halveWhereWritten(const Plane& luma);
  /// Gives the plane a buffer of its own.
  Plane allocate(Plane plane);
  int addBuffer(BufferSpec spec);
  int addTable(const Table& table);
  void addPass(Pass pass);
  /// Runs `pass` from `plane` into a new plane like it, which takes its place.
  void filter(Plane& plane, Pass pass);
  void addFunction(PixelFunction function);
  void addConversion(const Image& from, const Image& to, std::vector<PixelFunction> functions = {});

  /// A plane of bytes for a pass to write its measurement into. It is all zeros at the start of each frame.
  Plane addMeasurement(Measurement& measurement);
  /// Has the sensor's frames measured, for the algorithms and FrameState::statistics.
  void useStatistics() { graph_.usesStatistics = true; }
  /// Holds frames back, so that the stage can read planes aged down to -`frames`. Passes that were
  /// added before it run as each frame arrives.
  void lookAhead(int frames) { lag_ += frames; }

  /// Lists a stage whose prepare() belongs to the passes so far, and gives out the list.
  void addHostWork(Stage& stage) { hostWork_.push_back(&stage); }
  std::vector<Stage*> takeHostWork() { return std::exchange(hostWork_, {}); }

private:
  void addRootConversion(RootConversion::Direction direction);
  void convertColor(ColorModel model, const Image& to);

  Graph& graph_;
  Picture picture_;
  int lag_;
  std::string stage_;
  std::vector<Stage*> hostWork_;
};

kernel::AffineParams affineParams(const Affine& affine);
PixelFunction affineFunction(KernelValue params);
inline PixelFunction affineFunction(const Affine& fixed) {
  return affineFunction(KernelValue::fixed(affineParams(fixed)));
}

}  // namespace ispd
