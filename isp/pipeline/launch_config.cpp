#include "isp/pipeline/launch_config.h"

#include <algorithm>

namespace ispd {
namespace {

struct DeviceLaunches {
  LaunchConfig direct;
  LaunchConfig tiled;
  LaunchConfig wideHalo;  ///< Of eight pixels or more.
  LaunchConfig thinHalo;  ///< One layer, and a halo of at most two pixels.
  LaunchConfig tall;
  LaunchConfig items;
  LaunchConfig sharedItems;  ///< A work-group for each item.
  LaunchConfig points;
  /// Beyond it a GPU runs out of registers. A CPU works from its cache anyway.
  int mostBlockValues;
};

// A CPU's work-group is one item, which walks through a tile that fits its second-level cache.
constexpr DeviceLaunches kCpu{.direct = {8, 1, {256, 32}, 2},
                              .tiled = {8, 1, {256, 32}, 2},
                              .wideHalo = {8, 1, {256, 32}, 2},
                              .thinHalo = {8, 1, {256, 32}, 2},
                              .tall = {.lanes = 8, .tile = {128, 32}, .blockRows = 8, .fewRegisters = true},
                              .items = {1, 1, {8, 8}, 1},
                              .sharedItems = {1, 1, {1, 1}, 1},
                              .points = {8, 1, {128, 32}, 2},
                              .mostBlockValues = 288};
// Sixteen lanes pay where little is gathered. With a thin halo, long rows suit the prefetcher.
constexpr DeviceLaunches kWideCpu{.direct = {16, 1, {256, 32}, 2},
                                  .tiled = kCpu.tiled,
                                  .wideHalo = {16, 1, {256, 32}, 2},
                                  .thinHalo = {16, 1, {1024, 16}, 2},
                                  .tall = {16, 1, {128, 32}, 4},
                                  .items = kCpu.items,
                                  .sharedItems = kCpu.sharedItems,
                                  .points = kCpu.points,
                                  .mostBlockValues = kCpu.mostBlockValues};
constexpr DeviceLaunches kGpu{.direct = {1, 128, {128, 8}, 2},
                              .tiled = {1, 256, {64, 32}, 2},
                              .wideHalo = {1, 256, {64, 32}, 2},
                              .thinHalo = {1, 256, {64, 32}, 2},
                              .tall = {1, 128, {64, 32}, 4},
                              .items = {1, 128, {32, 4}, 1},
                              .sharedItems = {1, 128, {1, 1}, 1},
                              .points = {1, 256, {32, 16}, 2},
                              .mostBlockValues = 200};

// Intel's, AMD's, Arm's and Qualcomm's have half as many registers for a work-item, or fewer.
constexpr DeviceLaunches kSmallGpu = [] {
  DeviceLaunches launches = kGpu;
  launches.mostBlockValues = 0;
  return launches;
}();

const DeviceLaunches& launchesOf(const compute::DeviceInfo& device) {
  if (device.kind != compute::DeviceKind::Cpu)
    return device.vendor == compute::Vendor::Nvidia ? kGpu : kSmallGpu;
  return device.vectorFloats >= 16 ? kWideCpu : kCpu;
}

LaunchConfig usualLaunch(const Work& work, const DeviceLaunches& configs) {
  if (!work.items.empty()) {
    LaunchConfig config = work.groupForEachItem ? configs.sharedItems : configs.items;
    config.lanes = work.hasLanes ? configs.points.lanes : 1;
    return config;
  }
  if (work.points)
    return configs.points;
  if (work.tallBlockValues > 0 && work.tallBlockValues <= configs.mostBlockValues)
    return configs.tall;
  if (work.layers == 1 && work.halo <= 2)
    return configs.thinHalo;
  if (work.halo >= 8)
    return configs.wideHalo;
  return work.layers > 0 ? configs.tiled : configs.direct;
}

LaunchConfig suitedToLoad(const LaunchConfig& usual, Work::Load load) {
  const auto with = [&](int items, Size tile) { return LaunchConfig{1, items, tile, usual.blockRows}; };
  switch (load) {
  case Work::Load::LightStencil:
    return with(128, {64, 32});
  // Each block of the tile and its halo has a work-item to itself.
  case Work::Load::HeavyLoading:
    return with(128, {56, 12});
  case Work::Load::SparseWindow:
    return with(128, {32, 32});
  case Work::Load::Downsampling:
    return with(128, {32, 4});
  // Until a level is large enough to fill a GPU, each cell of a tile and its halo has a work-item to itself.
  case Work::Load::SolverOfSeveralSteps:
    return with(576, {8, 8});
  case Work::Load::SmallSolver:
    return with(640, {24, 12});
  case Work::Load::LargeSolver:
    return with(512, {24, 24});
  case Work::Load::Usual:
    break;
  }
  return usual;
}

LaunchConfig suitedToRegisters(LaunchConfig config, const Work& work, const compute::DeviceInfo& gpu) {
  config.fewRegisters = work.tallBlockValues > 0 && gpu.vendor != compute::Vendor::Nvidia;
  config.halfPrecision = work.packed && gpu.halfPrecision;
  // Intel's compiler pairs halves across work-items by itself, and would give each of two a register.
  if (config.halfPrecision && gpu.vendor != compute::Vendor::Intel) {
    config.pack = 2;
    // That leaves half as many work-items, which blocks of four rows would halve again.
    config.blockRows = 2;
    config.groupItems = 128;
  }
  return config;
}

/// As cl_kernels/tile.h and points.h lay it out.
size_t tileBytes(const Work& work, const LaunchConfig& config) {
  if (work.points) {
    return sizeof(float) * work.layers * (config.tile.width + 2 * work.halo + config.lanes - 1) *
           (config.tile.height + 2 * work.halo);
  }
  const int width = roundUp(config.tile.width + 2 * roundUp(work.halo, 4), 4 * config.lanes);
  return sizeof(float) * work.layers * width * (config.tile.height / config.pack + 2 * roundUp(work.halo, 2));
}

}  // namespace

int pixelsInJob(const Work& work, const LaunchConfig& config) {
  return work.points || !work.items.empty() ? 1 : 4 * config.blockRows * config.pack;
}

bool fitsLocalMemory(const Work& work, const LaunchConfig& config, const compute::DeviceInfo& device) {
  // Some drivers keep a few bytes for themselves.
  constexpr size_t kReserve = 64;
  return tileBytes(work, config) + kReserve <= device.localMemoryBytes;
}

std::optional<LaunchConfig> withSmallerTile(const Work& work, LaunchConfig config) {
  const Size least{work.points ? 8 : std::max(16, 4 * config.lanes), 8 * config.pack};
  if (!work.items.empty() || config.tile == least)
    return std::nullopt;
  const bool narrow = config.tile.width > least.width && config.tile.width > config.tile.height;
  int& side = narrow ? config.tile.width : config.tile.height;
  // Half of a side need not be whole blocks.
  side = std::max(work.points ? side / 2 : side / 8 * 4, narrow ? least.width : least.height);
  return config;
}

LaunchConfig chooseLaunch(const Work& work, const compute::DeviceInfo& device) {
  LaunchConfig config = usualLaunch(work, launchesOf(device));
  if (device.kind != compute::DeviceKind::Cpu)
    config = suitedToRegisters(suitedToLoad(config, work.load), work, device);
  while (!fitsLocalMemory(work, config, device)) {
    const std::optional<LaunchConfig> smaller = withSmallerTile(work, config);
    if (!smaller)
      break;
    config = *smaller;
  }
  config.groupItems = std::min(config.groupItems, device.maxGroupItems);
  return config;
}

}  // namespace ispd
