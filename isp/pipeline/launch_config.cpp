#include "isp/pipeline/launch_config.h"

#include <algorithm>

namespace ispd {
namespace {

struct DeviceLaunches {
  LaunchConfig direct;
  LaunchConfig tiled;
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
                              .thinHalo = {8, 1, {256, 32}, 2},
                              .tall = {8, 1, {128, 32}, 4},
                              .items = {1, 1, {8, 8}, 1},
                              .sharedItems = {1, 1, {1, 1}, 1},
                              .points = {8, 1, {128, 32}, 2},
                              .mostBlockValues = 288};
// Sixteen lanes pay where nothing is gathered. With a thin halo, long rows suit the prefetcher.
constexpr DeviceLaunches kWideCpu{.direct = kCpu.direct,
                                  .tiled = kCpu.tiled,
                                  .thinHalo = {16, 1, {1024, 16}, 2},
                                  .tall = {16, 1, {128, 32}, 4},
                                  .items = kCpu.items,
                                  .sharedItems = kCpu.sharedItems,
                                  .points = kCpu.points,
                                  .mostBlockValues = kCpu.mostBlockValues};
constexpr DeviceLaunches kGpu{.direct = {1, 128, {128, 8}, 2},
                              .tiled = {1, 256, {64, 32}, 2},
                              .thinHalo = {1, 256, {64, 32}, 2},
                              .tall = {1, 128, {64, 32}, 4},
                              .items = {1, 64, {8, 8}, 1},
                              .sharedItems = {1, 128, {1, 1}, 1},
                              .points = {1, 256, {32, 16}, 2},
                              .mostBlockValues = 200};

const DeviceLaunches& launchesOf(const compute::DeviceInfo& device) {
  if (device.kind != compute::DeviceKind::Cpu)
    return kGpu;
  return device.vectorFloats >= 16 ? kWideCpu : kCpu;
}

LaunchConfig usualLaunch(const Work& work, const DeviceLaunches& configs) {
  if (work.groupForEachItem)
    return configs.sharedItems;
  if (!work.items.empty())
    return configs.items;
  if (work.points)
    return configs.points;
  if (work.tallBlockValues > 0 && work.tallBlockValues <= configs.mostBlockValues)
    return configs.tall;
  if (work.layers == 1 && work.halo <= 2)
    return configs.thinHalo;
  return work.layers > 0 ? configs.tiled : configs.direct;
}

LaunchConfig suitedToLoad(const LaunchConfig& usual, Work::Load load) {
  const auto with = [&](int items, Size tile) { return LaunchConfig{1, items, tile, usual.blockRows}; };
  switch (load) {
  case Work::Load::LightStencil:
    return with(128, {64, 32});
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

/// As cl_kernels/tile.h and points.h lay it out.
size_t tileBytes(const Work& work, const LaunchConfig& config) {
  if (work.points) {
    return sizeof(float) * work.layers * (config.tile.width + 2 * work.halo + config.lanes - 1) *
           (config.tile.height + 2 * work.halo);
  }
  const int width = roundUp(config.tile.width + 2 * roundUp(work.halo, 4), 4 * config.lanes);
  return sizeof(float) * work.layers * width * (config.tile.height + 2 * roundUp(work.halo, 2));
}

}  // namespace

int pixelsInJob(const Work& work, const LaunchConfig& config) {
  return work.points || !work.items.empty() ? 1 : 4 * config.blockRows * packOf(config);
}

bool fitsLocalMemory(const Work& work, const LaunchConfig& config, const compute::DeviceInfo& device) {
  // Some drivers keep a few bytes for themselves.
  constexpr size_t kReserve = 64;
  return tileBytes(work, config) + kReserve <= device.localMemoryBytes;
}

std::optional<LaunchConfig> withSmallerTile(const Work& work, LaunchConfig config) {
  const Size least{work.points ? 8 : std::max(16, 4 * config.lanes), 8};
  if (!work.items.empty() || config.tile == least)
    return std::nullopt;
  const bool narrow = config.tile.width > least.width && config.tile.width > config.tile.height;
  int& side = narrow ? config.tile.width : config.tile.height;
  side = std::max(side / 2, narrow ? least.width : least.height);
  return config;
}

LaunchConfig chooseLaunch(const Work& work, const compute::DeviceInfo& device) {
  LaunchConfig config = usualLaunch(work, launchesOf(device));
  if (config.lanes == 1)
    config = suitedToLoad(config, work.load);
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
