#include "isp/pipeline/shape.h"

#include <algorithm>

namespace ispd {
namespace {

struct DeviceShapes {
  Shape direct;
  Shape tiled;
  Shape thinHalo;  ///< One layer, and a halo of at most two pixels.
  Shape tall;
  Shape items;
  Shape points;
  /// Beyond it a GPU runs out of registers. A CPU works from its cache anyway.
  int mostBlockValues;
};

// A CPU's work-group is one item, which walks through a tile that fits its second-level cache.
constexpr DeviceShapes kCpu{.direct = {8, 1, {256, 32}, 2},
                            .tiled = {8, 1, {256, 32}, 2},
                            .thinHalo = {8, 1, {256, 32}, 2},
                            .tall = {8, 1, {128, 32}, 4},
                            .items = {1, 1, {8, 8}, 1},
                            .points = {8, 1, {128, 32}, 2},
                            .mostBlockValues = 288};
// Sixteen lanes pay where nothing is gathered. With a thin halo, long rows suit the prefetcher.
constexpr DeviceShapes kWideCpu{.direct = kCpu.direct,
                                .tiled = kCpu.tiled,
                                .thinHalo = {16, 1, {1024, 16}, 2},
                                .tall = {16, 1, {128, 32}, 4},
                                .items = kCpu.items,
                                .points = kCpu.points,
                                .mostBlockValues = kCpu.mostBlockValues};
constexpr DeviceShapes kGpu{.direct = {1, 128, {128, 8}, 2},
                            .tiled = {1, 256, {64, 32}, 2},
                            .thinHalo = {1, 256, {64, 32}, 2},
                            .tall = {1, 128, {64, 32}, 4},
                            .items = {1, 64, {8, 8}, 1},
                            .points = {1, 256, {32, 16}, 2},
                            .mostBlockValues = 200};

const DeviceShapes& shapesOf(const compute::DeviceInfo& device) {
  if (device.kind != compute::DeviceKind::Cpu)
    return kGpu;
  return device.vectorFloats >= 16 ? kWideCpu : kCpu;
}

Shape usualShape(const Work& work, const DeviceShapes& shapes) {
  if (work.points)
    return shapes.points;
  if (work.tallBlockValues > 0 && work.tallBlockValues <= shapes.mostBlockValues)
    return shapes.tall;
  if (work.layers == 1 && work.halo <= 2)
    return shapes.thinHalo;
  return work.layers > 0 ? shapes.tiled : shapes.direct;
}

/// As cl_kernels/tile.h and points.h lay it out.
size_t tileBytes(const Work& work, const Shape& shape) {
  if (work.points) {
    return sizeof(float) * work.layers * (shape.tile.width + 2 * work.halo + shape.lanes - 1) *
           (shape.tile.height + 2 * work.halo);
  }
  const int width = roundUp(shape.tile.width + 2 * roundUp(work.halo, 4), 4 * shape.lanes);
  return sizeof(float) * work.layers * width * (shape.tile.height + 2 * roundUp(work.halo, 2));
}

}  // namespace

bool fitsLocalMemory(const Work& work, const Shape& shape, const compute::DeviceInfo& device) {
  // Some drivers keep a few bytes for themselves.
  constexpr size_t kReserve = 64;
  return tileBytes(work, shape) + kReserve <= device.localMemoryBytes;
}

Shape chooseShape(const Work& work, const compute::DeviceInfo& device) {
  const DeviceShapes& shapes = shapesOf(device);
  if (work.groupForEachItem)
    return {1, shapes.items.groupItems, {1, 1}, 1};
  if (!work.items.empty())
    return shapes.items;

  Shape shape = usualShape(work, shapes);
  if (work.gpuItems > 0 && shape.lanes == 1) {
    shape.tile = work.gpuTile;
    shape.groupItems = work.gpuItems;
  }
  const Size least{work.points ? 8 : std::max(16, 4 * shape.lanes), 8};
  while (!fitsLocalMemory(work, shape, device) && shape.tile != least) {
    const bool narrow = shape.tile.width > least.width && shape.tile.width > shape.tile.height;
    int& side = narrow ? shape.tile.width : shape.tile.height;
    side = std::max(side / 2, narrow ? least.width : least.height);
  }
  shape.groupItems = std::min(shape.groupItems, device.maxGroupItems);
  return shape;
}

}  // namespace ispd
