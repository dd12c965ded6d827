#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isp/image/output_format.h"
#include "isp/image/sensor_profile.h"
#include "isp/pipeline/motion_settings.h"
#include "isp/pipeline/readback.h"
#include "isp/pipeline/stage.h"

namespace ispd {

class MaskedArea;
struct Graph;
struct Pass;
struct StageRecord;

struct NamedStage {
  std::string name;
  std::unique_ptr<Stage> stage;
  std::string origin;  ///< Where the user listed it, such as "cam.yaml:7", to start an error message with.
};

using Chain = std::vector<NamedStage>;

struct PlanOptions {
  /// Without it every per-pixel stage is a pass of its own, which is slower and serves to check fusion.
  bool fuse = true;
  MotionSettings motion;
  /// The privacy masks that a pipeline starts with.
  Polygons masks;
};

struct PassSummary {
  std::string name;  ///< The stages in it: "black_level+white_balance+demosaic".
  Size size;
  size_t bytesMoved = 0;  ///< Each plane that it reads or writes, counted once.
  int count = 1;          ///< The launches that it stands for.

  /// The name, and the count if there are several: "motion (24 passes)".
  std::string label() const;
};

PassSummary summarise(const Pass& pass);

/// Adds up each run of passes that have one name, under the largest of their sizes.
std::vector<PassSummary> mergeRuns(const std::vector<PassSummary>& passes);

/// A chain and its outputs, turned into kernel passes. Planning needs no device.
class Plan {
public:
  /// The tap before the first stage. Each stage has a tap after it, under the stage's name.
  static constexpr const char* kSourceTap = "source";

  /// Throws InputError if the chain makes no sense for the input.
  Plan(const FrameFormat& input, const SensorProfile& sensor, Chain chain, PlanOptions options = {});
  Plan(Plan&& other) noexcept;
  ~Plan();

  /// At a tap, or at the end of the chain.
  PictureInfo picture(const std::string& tap = {}) const;

  const PlanOptions& options() const;

  /// A stage of the main chain, or null.
  Stage* stage(std::string_view name) const;

  /// Adds a tail that scales and packs the picture, and returns its place among a result's frames. The
  /// tail starts at `tap`, or at the end of the chain, and runs `stages` first.
  size_t addOutput(const OutputFormat& format, const std::string& tap = {}, Chain stages = {});

  /// Adds an output that is a plane as it stands. A stage of the main chain must have made it.
  Readback addReadback(const Plane& plane);

  /// The last tap that knows what an adaptive tnr found, if any does.
  std::optional<std::string> motionTap() const;
  /// Adds a GREY output that is white where tnr finds change, and dark where it averages. There must be a
  /// motionTap(). `stages` stand for those after it that move the picture.
  size_t addMotionMask(Chain stages = {});

  /// Measures every frame, even if no stage asks for it.
  void useStatistics();
  /// And its sharpness too, for AF. The input must be raw.
  void useSharpness();

  std::vector<PassSummary> passes() const;

  /// See MaskTrim. Only a plan that was made with masks has any.
  void trimMasks(const MaskedArea& area);

  /// The passes as they run: pruned and fused.
  Graph compile() const;
  /// Of every stage, those of outputs included.
  const std::vector<StageRecord>& records() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ispd
