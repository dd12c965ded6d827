#pragma once

#include <cstddef>
#include <optional>

#include "isp/base/geometry.h"
#include "isp/compute/devices.h"

namespace ispd {

/// What a kernel needs, whatever the device.
struct Work {
  /// For a kernel with a tile in local memory: the pixels around it, and the floats for each pixel.
  int halo = 0;
  int layers = 0;
  /// For a kernel that is faster on taller blocks: the values that one of four rows works on at once.
  int tallBlockValues = 0;
  /// For a kernel that is written with cl_kernels/packed.h.
  bool packed = false;
  /// For a kernel that has no blocks: its grid of work-items.
  Size items;
  /// Whether a whole work-group shares the work of each of those.
  bool groupForEachItem = false;
  /// Whether a kernel with such a grid is written with lanes.
  bool hasLanes = false;
  /// For a kernel that is written with cl_kernels/points.h.
  bool points = false;
  /// For a kernel that the usual launch configuration does not suit on a GPU.
  enum class Load {
    Usual,
    LightStencil,
    HeavyLoading,
    Downsampling,
    SolverOfSeveralSteps,
    SmallSolver,
    LargeSolver,
    SparseWindow
  } load = Load::Usual;

  bool operator==(const Work&) const = default;
};

/// How a device gets it done.
struct LaunchConfig {
  int lanes = 1;
  int groupItems = 1;
  Size tile;
  int blockRows = 2;
  /// See cl_kernels/packed.h.
  bool halfPrecision = false;
  int pack = 1;
  /// Whether a kernel should read local memory again rather than keep more than about 100 values.
  bool fewRegisters = false;

  bool operator==(const LaunchConfig&) const = default;
};

/// The pixels that a GPU's work-item takes at a time.
int pixelsInJob(const Work& work, const LaunchConfig& config);

bool fitsLocalMemory(const Work& work, const LaunchConfig& config, const compute::DeviceInfo& device);

/// With one side of the tile halved; nothing if it is as small as the kernel allows.
std::optional<LaunchConfig> withSmallerTile(const Work& work, LaunchConfig config);

LaunchConfig chooseLaunch(const Work& work, const compute::DeviceInfo& device);

}  // namespace ispd
