#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "isp/compute/devices.h"
#include "isp/pipeline/plan.h"

namespace ispd {

class Pages;
struct CameraSettings;
struct FrameControls;
struct LaunchConfig;
struct SensorRequest;

enum class Timing {
  Off,
  /// Each pass is launched alone, so their sum is more than a frame takes.
  Passes,
  /// All passes together, as they usually run, after the input has been pushed out of a GPU's cache.
  Frame
};

/// The memory of a camera and of sinks, for a frame to be read from and rendered into with no copy. Each that
/// is null or absent is the pipeline's own. The device may use them until releaseImports().
struct ImportedBuffers {
  std::shared_ptr<Pages> input;
  /// For the result that this frame makes due. Where the device cannot reach one, the result lies elsewhere.
  std::vector<std::shared_ptr<Pages>> outputs;
};

/// One input frame's outputs. Its memory is valid until the next call of submit() or receive().
struct Result {
  std::vector<FrameView> frames;           ///< In the order of Plan::addOutput().
  std::vector<compute::MemoryPath> paths;  ///< How each came from the device.
  std::vector<double> passMs;     ///< Device time in the order of Plan::passes(), with Timing::Passes.
  std::optional<double> frameMs;  ///< With Timing::Frame, if every pass ran.
  /// If the plan measures: the controls of the newest frame, and what the algorithms ask of the camera now.
  const FrameControls* controls = nullptr;
  const SensorRequest* request = nullptr;
};

/// Runs a plan on a device, overlapping upload, compute and download. Use it from one thread.
///
///     while (source.read(pipeline.inputBuffer())) {
///       pipeline.submit(metadata);
///       if (pipeline.full()) use(pipeline.receive());
///     }
///     pipeline.endClip();
///     while (pipeline.pending()) use(pipeline.receive());
class Pipeline {
public:
  /// Compiles every kernel and takes the device memory that it will need.
  /// `launchAs` lays the work out as for another kind of device, so that a CPU can check a GPU's kernels.
  Pipeline(std::shared_ptr<compute::Device> device, Plan plan,
           std::optional<compute::DeviceKind> launchAs = {});
  /// With a launch configuration for each of the plan's passes, in place of the tuned or default ones.
  Pipeline(std::shared_ptr<compute::Device> device, Plan plan, std::span<const LaunchConfig> configs);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  const Plan& plan() const;
  const compute::DeviceInfo& device() const;
  size_t deviceBytes() const;
  void setTiming(Timing timing);
  void setCamera(const CameraSettings& camera);
  /// What the masks cover is blanked in each frame as it is submitted, before any pass reads it.
  void setMasks(const Polygons& masks);

  /// Where to put the next frame. Neither this nor submit() may be called while the pipeline is full().
  std::span<uint8_t> inputBuffer();
  void submit(const FrameMetadata& metadata, const ImportedBuffers& imports = {});
  /// The last frame that was submitted, as the passes see it.
  std::span<const uint8_t> lastInput() const;
  /// What the algorithms have decided for it.
  const FrameControls& lastControls() const;
  /// How the last frame went to the device.
  compute::MemoryPath inputPath() const;

  /// Waits until the device has done with what was imported. The pipeline stays ready for the same pages as
  /// long as their owner keeps them, or until `forget`, which lets a camera's driver free them at once.
  void releaseImports(bool forget = false);

  /// Whether a result must be received before the next frame goes in.
  bool full() const;
  /// Whether receive() has a result to wait for. A stage that looks ahead holds its frames back.
  bool pending() const;
  const Result& receive();

  /// Releases the frames that are held back. Once they are received, a new clip can start, with no history.
  void endClip();
  /// Drops the frames that have not been received, and every stage's history. The algorithms carry on.
  void forgetPictures();

  /// Carries on the clip that `old` last ran, on the same device and input. Neither may hold a frame, so end
  /// the clip and receive its results first. The algorithms carry on, and a stage keeps its history if `old`
  /// has one of that name with planes like its own, and otherwise starts afresh. Nothing is copied or
  /// compiled. `old` loses its history, and can take over again later.
  void takeOver(Pipeline& old);

private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace ispd
