#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "isp/image/sensor_profile.h"
#include "isp/pipeline/launch_config.h"
#include "isp/pipeline/motion_settings.h"
#include "isp/pipeline/plane.h"

/// What the planner makes and the pipeline runs: buffers, and the passes that read and write them.
namespace ispd {

class Stage;

/// Frames in the pipeline at once: one uploading, one computing, one downloading.
constexpr int kFramesInFlight = 3;

/// A structure that a kernel takes by value.
class KernelValue {
public:
  KernelValue() = default;

  /// Read again at every launch, so that Stage::prepare() can change it.
  template <typename T>
  static KernelValue live(const T& value) {
    return {std::as_bytes(std::span(&value, 1)), nullptr};
  }

  template <typename T>
  static KernelValue fixed(const T& value) {
    const auto copy = std::make_shared<const T>(value);
    return {live(*copy).bytes_, copy};
  }

  std::span<const std::byte> bytes() const { return bytes_; }

  /// Whether the two are the same at every launch.
  bool operator==(const KernelValue& other) const {
    return owner_ && other.owner_ ? std::ranges::equal(bytes_, other.bytes_)
                                  : bytes_.data() == other.bytes_.data();
  }

private:
  KernelValue(std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
      : bytes_(bytes), owner_(std::move(owner)) {}

  std::span<const std::byte> bytes_;
  std::shared_ptr<const void> owner_;
};

/// Numbers that kernels look up. The size is fixed once planned, and a new version is uploaded.
struct Table {
  std::vector<float> values;
  int version = 0;
};

/// Numbers that a pass works out for the host, at any place in the chain.
struct Measurement {
  size_t bytes = 0;
  /// How many frames old they are when Stage::prepare() reads them. Under kFramesInFlight, the host has to
  /// wait for the device.
  int delay = kFramesInFlight;
  /// Kept current by the pipeline. Empty until the first have arrived.
  std::span<const uint8_t> values;
};

struct BufferSpec {
  enum class Role { Input, Working, Output, Measurement, Table };
  Role role = Role::Working;
  size_t bytes = 0;
  const Table* table = nullptr;
};

/// A function of one pixel and its place, in cl_kernels/<file>.cl.
struct PixelFunction {
  std::string file;
  std::string name;
  std::string paramsType;
  KernelValue params;
  int table = -1;  ///< A buffer from Planner::addTable(), if it takes one.
  Plane plane;     ///< A plane that an earlier pass wrote, if it takes one.
  /// Whether it is the same matrix and offset everywhere, and so may follow the averaging of chroma.
  bool affine = false;
};

/// A plane that a kernel knows by name. The kernel also gets HAS_<NAME> defined.
struct NamedPlane {
  static constexpr bool kHint = true;

  std::string name;
  Plane plane;
  /// An earlier frame's plane that only guides a search. Its loss is not worth a denoiser's history.
  bool hint = false;
};

using Defines = std::vector<std::pair<std::string, int>>;

/// One launch of the kernel in cl_kernels/<kernel>.cl.
struct Pass {
  std::string kernel;
  Defines defines;
  Work work;
  Image src;
  Image dst;
  std::vector<NamedPlane> reads;
  std::vector<NamedPlane> writes;
  KernelValue params;
  /// Whether pixel functions on raw data may move into its load of `src`.
  bool fusesLoad = false;

  // The planner fills in the rest.
  std::vector<std::string> stages;
  std::vector<PixelFunction> onLoad;
  std::vector<PixelFunction> onStore;
  /// How many frames behind the input it runs.
  int lag = 0;
  /// Whether a second layer of work-groups does the same work on the planes whose names start with kTwin.
  bool twinned = false;

  static constexpr const char* kTwin = "twin_";
  static constexpr const char* kConvert = "convert";
  /// See store_block() in cl_kernels/block.h.
  static constexpr const char* kHalved = "dst_halved";
  bool onlyConverts() const { return kernel == kConvert; }
  Size extent() const { return work.items.empty() ? dst.main.size() : work.items; }

  std::vector<NamedPlane> inputs() const {
    std::vector<NamedPlane> planes = withImage("src", src, reads);
    for (const auto* functions : {&onLoad, &onStore}) {
      for (const PixelFunction& function : *functions) {
        if (function.plane)
          planes.push_back({function.name + "_plane", function.plane});
      }
    }
    return planes;
  }
  std::vector<NamedPlane> outputs() const { return withImage("dst", dst, writes); }

private:
  static std::vector<NamedPlane> withImage(const std::string& name, const Image& image,
                                           std::vector<NamedPlane> planes) {
    if (image.main)
      planes.push_back({name, image.main});
    if (image.chroma)
      planes.push_back({name + "_chroma", image.chroma});
    return planes;
  }
};

/// The stages of an output. They work on their own copy of the frame's state.
struct Branch {
  std::string name;
  std::vector<Stage*> stages;
};

/// The host's share of a frame. The first step stands for the source, and has no stages.
struct Step {
  /// The conversions that the planner put in, and then the stage that needed them.
  std::vector<Stage*> stages;
  int lag = 0;
  std::vector<Branch> branches;
};

struct GraphOutput {
  FrameFormat format;
  int buffer = -1;
};

struct GraphMeasurement {
  Measurement* measurement = nullptr;
  int buffer = -1;
  int lag = 0;
};

struct Graph {
  static constexpr int kInputBuffer = 0;

  FrameFormat input;
  SensorProfile sensor;
  MotionSettings motion;
  std::vector<BufferSpec> buffers;
  std::vector<Pass> passes;
  std::vector<Step> steps;
  std::vector<std::shared_ptr<Stage>> conversions;
  std::vector<GraphOutput> outputs;
  std::vector<GraphMeasurement> measurements;
  bool usesStatistics = false;
  /// Then, in a compiled graph, the first pass and the first measurement are this one's.
  std::shared_ptr<class SensorStatistics> statistics;
  bool usesSharpness = false;
  /// Then the last measurement is this one's.
  std::shared_ptr<class SensorSharpness> sharpness;

  /// How many frames behind the input results are.
  int lag() const { return steps.back().lag; }
};

/// The frames of a clip that a pipeline has taken in.
struct FrameRange {
  int64_t first = 0;
  int64_t end = 0;

  bool has(int64_t frame) const { return frame >= first && frame < end; }
};

}  // namespace ispd
