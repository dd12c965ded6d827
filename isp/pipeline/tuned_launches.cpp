#include "isp/pipeline/tuned_launches.h"

#include <fmt/core.h>

#include <algorithm>

#include "isp/base/text.h"
#include "isp/pipeline/kernel_source.h"

namespace ispd {
namespace {

struct Tiling {
  Size tile;
  /// How many blocks or points each work-item of a GPU takes in turn.
  int turns = 1;
};

std::vector<Tiling> tilingsFor(const Work& work, compute::DeviceKind kind) {
  const bool cpu = kind == compute::DeviceKind::Cpu;
  // A group that shares an item adds up in an order that depends on its size.
  if (work.groupForEachItem || (cpu && !work.items.empty()))
    return {};
  if (cpu)
    return {{{256, 32}}, {{128, 32}}, {{256, 64}}, {{1024, 16}}};
  if (!work.items.empty())
    return {{{8, 4}}, {{8, 8}}, {{16, 8}}, {{16, 16}}};
  if (work.points) {
    return {{{8, 8}},      {{16, 8}},     {{16, 16}},    {{32, 8}},    {{32, 16}},
            {{32, 16}, 2}, {{32, 16}, 4}, {{32, 32}, 2}, {{32, 32}, 4}};
  }
  return {{{32, 16}},    {{32, 32}}, {{64, 16}},  {{64, 32}},    {{64, 32}, 2},
          {{64, 64}, 2}, {{128, 8}}, {{128, 16}}, {{128, 32}, 2}};
}

}  // namespace

std::string toString(const LaunchConfig& config) {
  return fmt::format("{}/{}", toString(config.tile), config.groupItems);
}

std::vector<LaunchConfig> candidateLaunches(const Work& work, const compute::DeviceInfo& device) {
  // The rows of a block stay as they are: sums are shared between them, so they decide the rounding.
  std::vector<LaunchConfig> configs{chooseLaunch(work, device)};
  const int pixels = pixelsInJob(work, configs.front());
  for (const auto& [tile, turns] : tilingsFor(work, device.kind)) {
    LaunchConfig config = configs.front();
    config.tile = tile;
    if (device.kind != compute::DeviceKind::Cpu)
      config.groupItems = std::min(tile.width * tile.height / (pixels * turns), device.maxGroupItems);
    if (fitsLocalMemory(work, config, device) &&
        std::find(configs.begin(), configs.end(), config) == configs.end())
      configs.push_back(config);
  }
  return configs;
}

std::string identityOf(const Pass& pass, const compute::DeviceInfo& device) {
  return toString(pass.extent()) + generateSource(pass, chooseLaunch(pass.work, device)).text;
}

compute::CacheEntry TunedLaunches::entryOf(const Pass& pass) const {
  return {folder_, pass.kernel, ".shape", device_, identityOf(pass, device_)};
}

LaunchConfig TunedLaunches::find(const Pass& pass) const {
  const compute::Binary stored = entryOf(pass).read();
  const std::vector<LaunchConfig> configs = candidateLaunches(pass.work, device_);
  for (const LaunchConfig& config : configs) {
    if (std::ranges::equal(toString(config), stored))
      return config;
  }
  return configs.front();
}

bool TunedLaunches::store(const Pass& pass, const LaunchConfig& config) const {
  const std::string name = toString(config);
  return entryOf(pass).write({name.begin(), name.end()});
}

}  // namespace ispd
