#include "isp/pipeline/sensor_statistics.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isp/pipeline/planner.h"

namespace ispd {
namespace {

constexpr int kCell = 8;

/// As cell_start() in cl_kernels/statistics.cl has it.
int cellStart(const kernel::StatisticsParams& params, size_t axis, int index) {
  const int room = std::max(params.size[axis] - kCell, 0);
  return params.origin[axis] + ((2 * index + 1) * room / (2 * params.cells[axis]) & ~3);
}

}  // namespace

SensorStatistics::SensorStatistics(Graph& graph, const Picture& last) {
  constexpr int kCellsPerZone = 4;
  const FrameFormat& input = graph.input;
  const auto near = last.mapping.toSensor({0, 0});
  const auto far = last.mapping.toSensor({float(last.size().width), float(last.size().height)});
  for (size_t axis = 0; axis < 2; ++axis) {
    const int whole = axis == 0 ? input.size.width : input.size.height;
    const auto rounded = [&](float place) {
      return std::clamp(static_cast<int>(std::lround(place)), 0, whole);
    };
    const int start = roundUp(rounded(std::min(near[axis], far[axis])), 4);
    const int length = rounded(std::max(near[axis], far[axis])) - start;
    params_.origin[axis] = length < kCell ? 0 : start;
    params_.size[axis] = length < kCell ? whole : length;
    params_.cells[axis] =
        std::clamp(params_.size[axis] / kCell, 1, kCellsPerZone * (axis == 0 ? kZones.width : kZones.height));
    window_[axis] = static_cast<float>(params_.origin[axis]) / whole;
    window_[axis + 2] = static_cast<float>(params_.size[axis]) / whole;
  }

  const bool mosaic = input.pixel.model == ColorModel::Bayer;
  const int red = mosaic ? static_cast<int>(input.pixel.order) : 0;
  const bool wholeQuads =
      input.size.width >= kCell && input.size.height >= kCell && input.pixel.packing != Packing::Ipu3;
  Planner planner(graph, {}, 0);
  planner.beginStage("statistics");
  params_.largest_code = static_cast<float>((1 << input.pixel.bits) - 1);
  std::vector<NamedPlane> reads;
  if (input.isRaw() && graph.sensor.decompanding) {
    decompanding_ = graph.sensor.decompanding;
    curve_.values = decompanding_.table(input.pixel.bits);
    reads.push_back({"curve", Plane::floats({1 << input.pixel.bits, 1}, 1)});
    reads.back().plane.buffer = planner.addTable(curve_);
  }
  const Size cells{params_.cells[0], params_.cells[1]};
  masked_.values.resize(cells.area());
  reads.push_back({"masked", Plane::floats({static_cast<int>(cells.area()), 1}, 1)});
  reads.back().plane.buffer = planner.addTable(masked_);
  Defines defines{{"MOSAIC", mosaic}, {"RED_X", red & 1}, {"RED_Y", red >> 1}, {"WHOLE_QUADS", wholeQuads}};
  if (input.isRaw() && input.pixel.bits == 16)
    defines.emplace_back("MAY_BE_WIDENED", 1);
  planner.addPass({.kernel = "statistics",
                   .defines = std::move(defines),
                   .work = {.items = cells, .hasLanes = true},
                   .src = {Image::forReading(input, Graph::kInputBuffer).main},
                   .reads = std::move(reads),
                   .writes = {{"totals", planner.addMeasurement(measurement_)}},
                   .params = KernelValue::live(params_)});
  std::rotate(graph.passes.begin(), graph.passes.end() - 1, graph.passes.end());
  std::rotate(graph.measurements.begin(), graph.measurements.end() - 1, graph.measurements.end());
}

void SensorStatistics::leaveOut(const MaskedArea& area) {
  auto masked = masked_.values.begin();
  for (int row = 0; row < params_.cells[1]; ++row) {
    for (int column = 0; column < params_.cells[0]; ++column)
      *masked++ = area.touches(cellStart(params_, 0, column), cellStart(params_, 1, row), {kCell, kCell});
  }
  ++masked_.version;
}

void SensorStatistics::open(int64_t frame, const FrameControls& controls) {
  // Sensors bend away from linear a little under their saturation.
  constexpr float kClip = 0.93f;
  // In standard deviations. The range of a cell's noise is nearly 5.
  constexpr float kEvenRange = 2;
  const float black = controls.black;
  const float scale = (controls.white - black) / decompanding_.range(black, controls.white);
  // The noise is not that of companded codes.
  const SensorNoise noise = decompanding_ ? SensorNoise{} : controls.sensorNoise;
  params_.black = black;
  params_.clip = kClip * controls.white;
  params_.even[0] = kEvenRange * kEvenRange * noise.shot;
  params_.even[1] = kEvenRange * kEvenRange * noise.variance(-black);
  params_.decoding[0] = scale;
  params_.decoding[1] = black - scale * decompanding_.linear(black);
  conditions_[frame % kFramesInFlight] = {
      .black = black,
      .white = controls.white,
      .shadowSlope = decompanding_.shadowSlope(black, controls.white, 1 / params_.largest_code),
      .window = window_,
      .taken = controls.metadata};
}

void SensorStatistics::read(int64_t frame, std::span<const uint8_t> totals, Statistics& statistics) const {
  static_cast<StatisticsConditions&>(statistics) = conditions_[frame % kFramesInFlight];
  std::memcpy(&statistics.totals, totals.data(), sizeof statistics.totals);
}

}  // namespace ispd
