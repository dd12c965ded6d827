#include "isp/pipeline/sensor_sharpness.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isp/pipeline/planner.h"

namespace ispd {
namespace {

/// A cell's contrast, growing only slowly once it is strong. One glint would otherwise outweigh the rest of
/// the region, and it drops out whenever it is sharp enough to clip.
float tamed(float contrast, float noise) {
  // In poor light the strong cells are all that stands out of the noise.
  const float strong = 0.05f + 50 * noise * noise;
  return strong * std::asinh(contrast / strong);
}

}  // namespace

SensorSharpness::SensorSharpness(Graph& graph)
    : sensor_(graph.input.size), isCompanded_(graph.sensor.decompanding) {
  const FrameFormat& input = graph.input;
  const bool startsWithGreen =
      input.pixel.model != ColorModel::Bayer || colorAt(input.pixel.order, 0, 0) == 1;
  Planner planner(graph, {}, 0);
  planner.beginStage("sharpness");
  planner.addPass({.kernel = "sharpness",
                   .defines = {{"GREEN_X", startsWithGreen ? 0 : 1}},
                   .work = {.items = {kernel::FOCUS_COLUMNS, kernel::FOCUS_ROWS}},
                   .src = {Image::forReading(input, Graph::kInputBuffer).main},
                   .writes = {{"cells", planner.addMeasurement(measurement_)}},
                   .params = KernelValue::live(params_)});
}

void SensorSharpness::open(int64_t frame, const std::vector<float>& region,
                           const std::array<float, 4>& window) {
  constexpr int kSide = kernel::FOCUS_CELL_SIDE;
  for (size_t axis = 0; axis < 2; ++axis) {
    const int whole = axis == 0 ? sensor_.width : sensor_.height;
    const float from = region.empty() ? window[axis] + window[axis + 2] / 4 : region[axis];
    const float share = region.empty() ? window[axis + 2] / 2 : region[axis + 2];
    const int length = std::max(static_cast<int>(share * whole), kSide);
    const int cells = std::min<int>(length / kSide, axis == 0 ? kernel::FOCUS_COLUMNS : kernel::FOCUS_ROWS);
    const int pitch = length / cells / 4 * 4;
    const int covered = (cells - 1) * pitch + kSide;
    // A cell also reads the pixels just after it, and those beyond the frame would look like an edge.
    const int start =
        std::min(static_cast<int>((from + share / 2) * whole) - covered / 2, whole - covered - 4);
    params_.origin[axis] = std::max(start, 0) / 4 * 4;
    params_.pitch[axis] = pitch;
    params_.cells[axis] = cells > 1 && covered + 4 > whole ? cells - 1 : cells;
  }
  grids_[frame % kFramesInFlight] = {params_.cells[0], params_.cells[1]};
}

Sharpness SensorSharpness::read(int64_t frame, std::span<const uint8_t> cells,
                                const FrameControls& controls) const {
  const Size grid = grids_[frame % kFramesInFlight];
  const auto cellAt = [&](int index) {
    kernel::FocusCell cell{};
    std::memcpy(&cell,
                &cells[sizeof cell * (index / grid.width * kernel::FOCUS_COLUMNS + index % grid.width)],
                sizeof cell);
    cell.level = std::max(cell.level - controls.black, 0.0f);
    return cell;
  };
  const auto count = static_cast<int>(grid.area());
  // It keeps the error in the black level from counting in the dark.
  float mean = 1e-4f;
  for (int i = 0; i < count; ++i)
    mean += cellAt(i).level / count;

  Sharpness sharpness;
  std::array<int, 12> partCells{};
  float fine = 0;
  float fineNoise = 0;
  float coarseVariance = 0;
  for (int i = 0; i < count; ++i) {
    const kernel::FocusCell cell = cellAt(i);
    const int part = i / grid.width * 3 / grid.height * 4 + i % grid.width * 4 / grid.width;
    sharpness.layout[part] += (cell.level / mean - sharpness.layout[part]) / ++partCells[part];
    // A lamp that clips and a privacy mask have hard edges wherever the lens is.
    if (cell.peak >= 0.93f * controls.white || cell.least <= 0)
      continue;
    const float weight = 4 / ((cell.level + mean) * (cell.level + mean));
    const float noise = isCompanded_ ? 0 : 2 * weight * controls.sensorNoise.variance(cell.level);
    // A hot pixel is in only one of the greens. Too much is taken off for noise, so that an error in its
    // estimate does not bury the coarse steps.
    fine += tamed(weight * std::min(cell.energy[0], cell.energy[1]) - 1.15f * noise, noise) / count;
    fineNoise += noise / count;
    // The two greens see the same edges but different noise, so their product is a square with no noise in
    // it.
    for (const float* step : {cell.across, cell.down}) {
      sharpness.coarse += tamed(weight * step[0] * step[1], noise) / (2 * count);
      const float disagreement = weight * (step[0] - step[1]) * (step[0] - step[1]) / (4 * count);
      coarseVariance += disagreement * disagreement / 2;
    }
  }
  sharpness.coarseError = std::sqrt(coarseVariance);

  // The fine steps make the peak, and the coarse ones its flanks.
  constexpr float kCoarseWeight = 0.25f;
  fine = std::max(fine, 0.0f);
  sharpness.contrast = fine + kCoarseWeight * sharpness.coarse;
  sharpness.error = std::hypot(std::min(fine, 0.05f * fineNoise), kCoarseWeight * sharpness.coarseError);
  return sharpness;
}

}  // namespace ispd
