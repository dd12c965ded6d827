#include <algorithm>
#include <cmath>

#include "isp/calibration/common.h"

namespace ispd::calibration {
namespace {

constexpr std::string_view kCure =
    "fill the view with an evenly lit diffuser, in light that does not flicker";

/// The frame in cells, 2x2 of them between any four nodes of the table.
struct Field {
  Size nodes;
  Size grid;
  std::vector<Measurement> cells;
  std::vector<Vector3> colors;
  Vector3 peak{};

  Field(const Capture& capture, const Levels& levels) {
    constexpr Size kMostSteps{32, 24};
    constexpr int kShortestStep = 16;
    nodes = {std::min(kMostSteps.width, capture.size().width / kShortestStep) + 1,
             std::min(kMostSteps.height, capture.size().height / kShortestStep) + 1};
    grid = {2 * (nodes.width - 1), 2 * (nodes.height - 1)};
    for (int cell = 0; cell < grid.area(); ++cell) {
      if (capture.hiddenShare(Region::cell(capture.size(), grid, cell % grid.width, cell / grid.width)) >
          0.25f)
        throw InputError(
            "part of the frame is blank, as under a privacy mask, so its shading cannot be measured; put the "
            "diffuser on, and take the masks off meanwhile");
    }
    cells = capture.measureCells(grid);
    for (const Measurement& cell : cells) {
      colors.push_back(levels.color(cell));
      for (size_t c = 0; c < 3; ++c)
        peak[c] = std::max(peak[c], colors.back()[c]);
    }
  }

  /// The cells' colours with these gains.
  std::vector<Vector3> corrected(const ShadingTable& table) const {
    std::vector<Vector3> result;
    for (int row = 0; row < grid.height; ++row) {
      for (int column = 0; column < grid.width; ++column) {
        const Vector3 gains = table.at((column + 0.5f) / grid.width, (row + 0.5f) / grid.height);
        result.push_back(times(colors[row * grid.width + column], gains));
      }
    }
    return result;
  }
};

/// The two cells that give a node its value along one axis. At an edge their slope is carried on.
std::array<std::pair<int, float>, 2> cellsAround(int node, int cells) {
  if (node == 0)
    return {{{0, 1.5f}, {1, -0.5f}}};
  if (2 * node == cells)
    return {{{cells - 1, 1.5f}, {cells - 2, -0.5f}}};
  return {{{2 * node - 1, 0.5f}, {2 * node, 0.5f}}};
}

ShadingTable fitTable(const Field& field) {
  ShadingTable table{field.nodes, std::vector<Vector3>(field.nodes.area(), {1, 1, 1})};
  // A second iteration corrects the error of bilinear interpolation between the nodes.
  for (int round = 0; round < 2; ++round) {
    const std::vector<Vector3> left = field.corrected(table);
    for (int node = 0; node < field.nodes.area(); ++node) {
      for (const auto& [row, down] : cellsAround(node / field.nodes.width, field.grid.height)) {
        for (const auto& [column, across] : cellsAround(node % field.nodes.width, field.grid.width)) {
          for (size_t c = 0; c < 3; ++c)
            table.gains[node][c] *= std::pow(left[row * field.grid.width + column][c], -down * across);
        }
      }
    }
  }
  // A gain under 1 would pull its channel down from saturation, and tint the highlights.
  for (size_t c = 0; c < 3; ++c) {
    const float least = std::ranges::min(table.gains, {}, [&](const Vector3& gains) { return gains[c]; })[c];
    for (Vector3& gains : table.gains)
      gains[c] /= least;
  }
  return table;
}

Vector3 medianOf(const std::vector<Vector3>& colors) {
  Vector3 median{};
  for (size_t c = 0; c < 3; ++c) {
    std::vector<float> values;
    values.reserve(colors.size());
    for (const Vector3& color : colors)
      values.push_back(color[c]);
    median[c] = quantile(values, 0.5f);
  }
  return median;
}

/// For each cell, the share by which its worst channel is off `level`.
std::vector<float> departures(const std::vector<Vector3>& colors, const Vector3& level) {
  std::vector<float> shares;
  shares.reserve(colors.size());
  for (const Vector3& color : colors) {
    const auto off = [&](size_t c) { return std::abs(color[c] / level[c] - 1); };
    shares.push_back(std::max({off(0), off(1), off(2)}));
  }
  return shares;
}

void requireNoClipping(const Field& field, const Levels& levels) {
  const auto clipped =
      std::ranges::count_if(field.cells, [&](const auto& cell) { return levels.isClipped(cell); });
  if (clipped > 0)
    throw BadExposure(
        "the flat field is clipped in {:.0f}% of the frame; expose its centre to between 50 and 80%",
        std::ceil(100.0 * static_cast<double>(clipped) / static_cast<double>(field.cells.size())));
}

void requireLightEverywhere(const Field& field) {
  constexpr float kMostGain = 8;
  constexpr float kWeakestColor = 0.02f;
  if (std::ranges::min(field.peak) < kWeakestColor)
    throw InputError("one colour of the flat field is too dark to measure; use white light");
  std::vector<float> losses = departures(field.colors, field.peak);
  if (quantile(losses, 1) > 1 - 1 / kMostGain)
    throw InputError("this is not a flat field: some parts have under 1/{} of the light of others; {}",
                     kMostGain, kCure);
}

/// A lens passes most light near its axis, and less with every step away from it.
void requireOnePeak(const ShadingTable& table, float chance) {
  constexpr float kDeepestDip = 0.05f;
  constexpr float kDimmestCentre = 0.8f;
  const auto [width, height] = table.nodes;
  const auto light = [&](int column, int row) {
    return 1 / table.gains[row * table.nodes.width + column][1];
  };
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      std::array<float, 2> across{};
      std::array<float, 2> down{};
      for (int x = 0; x < width; ++x)
        across[x > column] = std::max(across[x > column], light(x, row));
      for (int y = 0; y < height; ++y)
        down[y > row] = std::max(down[y > row], light(column, y));
      const float rim = std::max(std::ranges::min(across), std::ranges::min(down));
      if (light(column, row) < (1 - kDeepestDip - chance) * rim)
        throw InputError("this is not a flat field: it has dark bands or patches; {}", kCure);
    }
  }
  if (1 / table.at(0.5f, 0.5f)[1] < kDimmestCentre - chance)
    throw InputError("this is not a flat field: one side is brighter than the centre; {}", kCure);
}

/// The share by which noise alone may move a cell's mean, in the dimmest cell and colour.
float chanceIn(const Field& field, const Capture& capture, const Levels& levels) {
  std::vector<float> deviations;
  for (const Measurement& cell : field.cells) {
    float worst = 0;
    for (size_t place = 0; place < 4; ++place) {
      const Samples& samples = cell[place];
      worst = std::max(worst, std::sqrt(samples.variance / (samples.count * capture.frames())) /
                                  std::max(levels.light(samples.mean, place), 1e-3f));
    }
    deviations.push_back(worst);
  }
  return 3 * quantile(deviations, 0.75f);
}

/// The picture, balanced, above a plot of each colour along its diagonal. The band is 3% either way.
ReportPicture drawReport(Size frame, const Levels& levels, const Field& field, const ShadingTable& table) {
  constexpr int kPlotRows = 240;
  constexpr float kPlotTop = 1.1f;
  const Size picture = reportSize(frame);
  const std::vector<Vector3> even = field.corrected(table);
  const Vector3 level = medianOf(even);
  const Vector3 balance{1 / level[0], 1 / level[1], 1 / level[2]};
  const int rows = picture.height + kPlotRows;
  return paintBeforeAndAfter({picture.width, rows}, [&](bool after, float x, float y) {
    y *= rows;
    if (y < picture.height) {
      y /= picture.height;
      const Vector3 color =
          levels.colorAt(static_cast<int>(x * frame.width), static_cast<int>(y * frame.height));
      return times(times(after ? times(color, table.at(x, y)) : color, balance), 0.5f);
    }
    const float height = kPlotTop * (rows - y) / kPlotRows;
    const int cell =
        static_cast<int>(x * field.grid.height) * field.grid.width + static_cast<int>(x * field.grid.width);
    Vector3 ink = times({1, 1, 1}, std::abs(height - 1) < 0.03f ? 0.06f : 0.01f);
    for (size_t c = 0; c < 3; ++c) {
      if (std::abs((after ? even : field.colors)[cell][c] * balance[c] - height) < kPlotTop / kPlotRows)
        ink[c] = 1;
    }
    return ink;
  });
}

}  // namespace

float flatHighlight(const Capture& capture, const SensorProfile& known) {
  return std::ranges::max(Field(capture, Levels(capture, known)).peak);
}

Calibration calibrateFlat(const Capture& capture, const SensorProfile& known, std::optional<float> kelvin) {
  const Levels levels(capture, known);
  const Field field(capture, levels);
  requireLight("the flat field", std::ranges::max(field.peak));
  // First, since an ordinary scene has clipped parts too, and no exposure would cure that.
  requireLightEverywhere(field);
  requireNoClipping(field, levels);

  const ShadingTable table = fitTable(field);
  const std::vector<Vector3> even = field.corrected(table);
  const Vector3 level = medianOf(even);
  std::vector<float> left = departures(even, level);
  const float chance = chanceIn(field, capture, levels);
  // A speck of dust may stand out a little, but no more than that.
  if (quantile(left, 0.99f) > 0.04f + chance || quantile(left, 1) > 0.15f + chance)
    throw InputError("this is not a flat field: it shows detail of up to {:.0f}%; {}",
                     100 * quantile(left, 1), kCure);
  requireOnePeak(table, chance);

  Calibration result{.errorName = "unevenness of the worst colour, in percent",
                     .errorBefore = 100 * std::ranges::max(departures(field.colors, level)),
                     .errorAfter = 100 * quantile(left, 1)};
  keepGuessedBlack(result, capture, known, levels);
  const float light =
      capture.isMono() ? kelvin.value_or(kUsualKelvin) : settleTemperature(result, kelvin, level, known);
  result.found.shading.entries = {{light, table}};
  const auto most = [&](size_t c) {
    return std::ranges::max(table.gains, {}, [&](const Vector3& gains) { return gains[c]; })[c];
  };
  result.findings.push_back(capture.isMono()
                                ? fmt::format("shading: gains up to {:.2f}", most(1))
                                : fmt::format("shading: gains up to {:.2f} red, {:.2f} green, {:.2f} blue",
                                              most(0), most(1), most(2)));
  if (known.shading.empty() && !known.ctCurve.empty())
    result.warnings.emplace_back("the colours were calibrated without shading; repeat the chart");
  result.picture = drawReport(capture.size(), levels, field, table);
  return result;
}

}  // namespace ispd::calibration
