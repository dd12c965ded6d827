#include <algorithm>
#include <cmath>

#include "isp/calibration/chart_colors.h"
#include "isp/calibration/chart_layout.h"
#include "isp/calibration/color_fit.h"
#include "isp/calibration/common.h"

namespace ispd::calibration {
namespace {

constexpr int kPatches = ChartLayout::kPatches;
constexpr int kWhite = 18;
constexpr int kBlack = 23;
/// White is often a little yellow, and the darkest greys show flare and any error of the black level.
constexpr std::array kMiddleGreys{19, 20, 21};

using Colors = std::array<Vector3, kPatches>;

Vector3 greyOf(const Colors& colors) {
  Vector3 sum{};
  for (const int patch : kMiddleGreys) {
    for (size_t c = 0; c < 3; ++c)
      sum[c] += colors[patch][c];
  }
  return sum;
}

struct Chart {
  Size frame;
  ChartLayout layout;
  Levels levels;
  std::array<Measurement, kPatches> patches;
  Colors colors{};
  float highlight = 0;

  Chart(const Capture& capture, const SensorProfile& known, const ChartCorners& corners)
      : frame(capture.size()), layout(corners, frame), levels(capture, known) {
    requireColor(capture);
    for (int i = 0; i < kPatches; ++i) {
      if (capture.hiddenShare(layout.patch(i)) > 0)
        throw InputError("a privacy mask covers patch {}; move the chart", i + 1);
      patches[i] = capture.measure(layout.patch(i));
      colors[i] = levels.color(patches[i]);
      highlight = std::max(highlight, std::ranges::max(colors[i]));
    }
  }

  /// The gains that lens_shading will apply at a pixel.
  Vector3 shadingAt(const SensorProfile& known, float kelvin, const std::array<float, 2>& pixel) const {
    if (known.shading.empty())
      return {1, 1, 1};
    const auto [from, to, share] = known.shading.at(kelvin);
    Vector3 gains = from.at(pixel[0] / frame.width, pixel[1] / frame.height);
    const Vector3 other = to.at(pixel[0] / frame.width, pixel[1] / frame.height);
    for (size_t c = 0; c < 3; ++c)
      gains[c] = std::lerp(gains[c], other[c], share);
    return gains;
  }

  Colors withoutShading(const SensorProfile& known, float kelvin) const {
    Colors even = colors;
    for (int i = 0; i < kPatches; ++i) {
      const int row = i / ChartLayout::kColumns;
      even[i] = times(even[i], shadingAt(known, kelvin, layout.pixelAt(i % ChartLayout::kColumns, row)));
    }
    return even;
  }
};

void requireExposure(const Chart& chart) {
  for (int i = 0; i < kPatches; ++i) {
    if (chart.levels.isClipped(chart.patches[i]))
      throw BadExposure("patch {} of the chart is clipped; expose the white patch to between 50 and 80%",
                        i + 1);
  }
  requireLight("the chart", chart.highlight);
}

/// Compares 3x3 cells of each measured square, which differ if it overlaps the patch's border.
void requirePlainPatches(const Chart& chart, const Capture& capture) {
  // A cell may be too small to tell a hot pixel from its neighbours, but that raises only one of the greens.
  const auto lowerGreen = [&](const Region& cell) {
    const Measurement measurement = capture.measure(cell);
    const size_t first = colorAt(capture.format().pixel.order, 0, 0) == 1 ? 0 : 1;
    return std::min(chart.levels.light(measurement[first].mean, first),
                    chart.levels.light(measurement[3 - first].mean, 3 - first));
  };
  for (int i = 0; i < kPatches; ++i) {
    const Region patch = chart.layout.patch(i);
    std::vector<float> greens;
    for (int part = 0; part < 9; ++part) {
      const auto [left, top, size] = Region::cell(patch.size, {3, 3}, part % 3, part / 3);
      greens.push_back(lowerGreen({patch.left + left, patch.top + top, size}));
    }
    // An edge passes for noise too, so this is the noise of the quietest colour.
    const Samples samples = std::ranges::min(chart.patches[i], {}, &Samples::variance);
    const float chance = 6 * std::sqrt(9 * samples.variance / (samples.count * capture.frames()));
    const auto [lowest, highest] = std::ranges::minmax(greens);
    if (highest - lowest > 0.3f * chart.colors[i][1] + 0.01f * chart.highlight + chance)
      throw BadCorners("patch {} is not of one colour, so the corners are off or something covers it", i + 1);
  }
}

void requireGreyScale(const Colors& colors) {
  // A lens's shading can make white as dark as the grey beside it.
  constexpr float kMostRise = 1.2f;
  bool falls = colors[kWhite][1] > 4 * colors[kBlack][1];
  for (int i = kWhite; i < kBlack; ++i)
    falls = falls && colors[i + 1][1] < kMostRise * colors[i][1];
  if (!falls)
    throw BadCorners("the last row does not run from white to black, so the corners are wrong");
  const Vector3 grey = greyOf(colors);
  if (std::ranges::min(grey) < 0.05f * std::ranges::max(grey))
    throw InputError(
        "one colour of the chart's greys is too dark to measure; use white light, and check the black level");
}

void requirePlausible(const Matrix3& matrix, float error) {
  constexpr float kLargestError = 12;
  const auto& [red, green, blue] = matrix.rows;
  if (red[2] > red[0] && blue[0] > blue[2])
    throw InputError("the colours are swapped; check the format's Bayer order");
  if (error > kLargestError || std::min({red[0], green[1], blue[2]}) < 0.7f)
    throw InputError(
        "the patches do not have a 24-patch chart's colours (the error stays at {:.1f}); check the "
        "corners, the Bayer order and the black level, and avoid glare",
        error);
}

/// Fits variance against level over the patches, at the capture's gain. `read` fixes the intercept.
SensorNoise fitNoise(const Chart& chart, std::optional<float> read) {
  std::vector<std::array<float, 2>> points;
  for (const Measurement& patch : chart.patches) {
    for (size_t place = 0; place < 4; ++place) {
      const float range = chart.levels.range(place);
      points.push_back(
          {chart.levels.light(patch[place].mean, place), patch[place].variance / (range * range)});
    }
  }
  // Theil and Sen's estimator: medians, which a scratched patch does not move.
  std::ranges::sort(points);
  const size_t half = points.size() / 2;
  std::vector<float> slopes;
  for (size_t i = 0; i < half; ++i) {
    const auto [level, variance] = read ? std::array{0.0f, *read} : points[i];
    slopes.push_back((points[half + i][1] - variance) / std::max(points[half + i][0] - level, 1e-6f));
  }
  const float shot = std::max(quantile(slopes, 0.5f), 0.0f);
  std::vector<float> starts;
  for (size_t i = 0; i < half / 2; ++i)
    starts.push_back(points[i][1] - shot * points[i][0]);
  return {shot, read.value_or(std::max(quantile(starts, 0.5f), 0.0f))};
}

void addNoise(Calibration& result, const Chart& chart, const Capture& capture, const SensorProfile& known) {
  std::optional<float> read;
  if (capture.gain && known.noise && known.noise->read > 0)
    read = known.noise->amplified(*capture.gain).read;
  const SensorNoise noise = fitNoise(chart, read);
  const float counts = chart.levels.range(0) * capture.largestCount();
  result.findings.push_back(fmt::format("noise at mid-grey: {:.2f} counts{}",
                                        std::sqrt(noise.variance(0.18f)) * counts, describeGain(capture)));
  if (capture.gain)
    result.found.noise = noise.amplified(1 / *capture.gain);
}

/// The chart, straightened. Each measured square is outlined, and its lower half holds the true colour.
ReportPicture drawReport(const Chart& chart, const Colors& wanted,
                         const std::function<Vector3(bool after, const std::array<float, 2>&)>& develop) {
  constexpr int kPitch = 106;
  constexpr Size kHalf{ChartLayout::kColumns * kPitch, ChartLayout::kRows * kPitch};
  return paintBeforeAndAfter(kHalf, [&](bool after, float x, float y) {
    const float column = x * ChartLayout::kColumns - 0.5f;
    const float row = y * ChartLayout::kRows - 0.5f;
    const float outside = std::max(std::abs(column - std::round(column)), std::abs(row - std::round(row))) -
                          ChartLayout::kReach;
    if (outside <= 0 && row > std::round(row))
      return wanted[std::lround(row) * ChartLayout::kColumns + std::lround(column)];
    const Vector3 color = develop(after, chart.layout.pixelAt(column, row));
    return outside > 0 && outside < 1.0f / kPitch ? times(color, 0.4f) : color;
  });
}

}  // namespace

float sceneHighlight(const Capture& capture, const SensorProfile& known) {
  const Levels levels(capture, known);
  std::vector<float> brightest;
  for (const Measurement& cell : capture.measureCells({16, 12}))
    brightest.push_back(std::ranges::max(levels.color(cell)));
  // Lamps and a window may clip.
  return quantile(brightest, 0.95f);
}

float chartHighlight(const Capture& capture, const SensorProfile& known, const ChartCorners& corners) {
  return Chart(capture, known, corners).highlight;
}

Calibration calibrateChart(const Capture& capture, const SensorProfile& known, const ChartCorners& corners,
                           std::optional<float> kelvin) {
  const Chart chart(capture, known, corners);
  requireExposure(chart);
  requirePlainPatches(chart, capture);
  Colors seen = chart.withoutShading(known, kelvin.value_or(kUsualKelvin));
  requireGreyScale(seen);

  Calibration result{.errorName = "mean colour error, in CIE76 units"};
  keepGuessedBlack(result, capture, known, chart.levels);
  const float light = settleTemperature(result, kelvin, greyOf(seen), known);
  seen = chart.withoutShading(known, light);

  const Colors wanted = chartColors();
  const Vector3 grey = greyOf(seen);
  const Vector3 balance = times({1 / grey[0], 1 / grey[1], 1 / grey[2]}, greyOf(wanted)[1]);
  for (Vector3& color : seen)
    color = times(color, balance);
  const Matrix3 before = known.colorMatrix(light).value_or(Matrix3{});
  const Matrix3 matrix = fitColorMatrix(seen, wanted);
  result.errorBefore = meanColorError(before, seen, wanted);
  result.errorAfter = meanColorError(matrix, seen, wanted);
  requirePlausible(matrix, result.errorAfter);

  result.found.ctCurve.entries = {{light, {grey[0] / grey[1], grey[2] / grey[1]}}};
  result.found.colorMatrices.entries = {{light, matrix}};
  result.findings.push_back(
      fmt::format("balance: red {:.3f}, blue {:.3f}", grey[1] / grey[0], grey[1] / grey[2]));
  for (const Vector3& row : matrix.rows) {
    result.findings.push_back(fmt::format(
        "{:7} {:6.3f} {:6.3f} {:6.3f}", &row == matrix.rows.data() ? "matrix:" : "", row[0], row[1], row[2]));
  }
  addNoise(result, chart, capture, known);
  result.picture = drawReport(chart, wanted, [&](bool after, const std::array<float, 2>& pixel) {
    const Vector3 color = chart.levels.colorAt(static_cast<int>(pixel[0]), static_cast<int>(pixel[1]));
    return (after ? matrix : before) * times(times(color, chart.shadingAt(known, light, pixel)), balance);
  });
  return result;
}

}  // namespace ispd::calibration
