#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "isp/calibration/common.h"

namespace ispd::calibration {
namespace {

constexpr Size kZones{8, 6};
constexpr std::string_view kCoverTheLens = "cover the lens so that no light gets in";

/// The black level and read noise of a dark frame, with hot pixels left out.
struct Floor {
  std::vector<Measurement> zones;
  /// Those of which privacy masks leave at least half.
  std::vector<Measurement> shown;
  std::array<float, 4> black{};
  float variance = 0;

  explicit Floor(const Capture& capture) : zones(capture.measureCells(kZones)) {
    const auto isShown = [&](int zone) {
      return capture.hiddenShare(
                 Region::cell(capture.size(), kZones, zone % kZones.width, zone / kZones.width)) <= 0.5f;
    };
    std::vector<int> masked;
    for (int zone = 0; zone < kZones.area(); ++zone) {
      if (isShown(zone))
        shown.push_back(zones[zone]);
      else
        masked.push_back(zone);
    }
    if (shown.size() < zones.size() / 4)
      throw InputError("privacy masks hide most of the frame; cover the lens, and take them off meanwhile");
    for (size_t place = 0; place < 4; ++place) {
      std::vector<float> means;
      for (const Measurement& zone : shown) {
        means.push_back(zone[place].mean);
        variance += zone[place].variance / static_cast<float>(4 * shown.size());
      }
      black[place] = quantile(means, 0.5f);
      for (const int zone : masked)
        zones[zone][place].mean = black[place];
    }
    if (capture.isMono())
      black.fill(level());
  }

  float level() const { return std::accumulate(black.begin(), black.end(), 0.0f) / 4; }
};

void requireDarkness(const Capture& capture, const Floor& floor) {
  // Sensors put black at up to an eighth of full scale.
  constexpr float kHighestBlack = 0.14f;
  // Glow from the sensor's own circuits stays well under this.
  constexpr float kMostUnevenness = 0.005f;
  const float counts = capture.largestCount();
  if (floor.level() > kHighestBlack)
    throw InputError("this is not a dark frame: it lies at {:.0f}% of full scale; {}", 100 * floor.level(),
                     kCoverTheLens);

  std::vector<float> means;
  int fewest = std::numeric_limits<int>::max();
  for (const Measurement& zone : floor.shown) {
    for (const Samples& samples : zone) {
      means.push_back(samples.mean);
      fewest = std::min(fewest, samples.count);
    }
  }
  const auto [lowest, highest] = std::ranges::minmax(means);
  if (highest == 0)
    throw InputError(
        "the frame is clipped: every sample is 0; raise the gain, or the sensor's own black level");
  const float chance = 8 * std::sqrt(floor.variance / (fewest * capture.frames()));
  if (highest - lowest > kMostUnevenness + chance)
    throw InputError("this is not a dark frame: its parts and colours range from {:.1f} to {:.1f} counts; {}",
                     lowest * counts, highest * counts, kCoverTheLens);
}

/// How far each column lies above the black level, or nothing if noise explains that.
std::vector<float> columnOffsetsOf(const Capture& capture, const Floor& floor, float hot) {
  // A column that is further off does not answer to light as it should, and its pixels count as hot.
  constexpr float kMostOffset = 0.02f;
  const Size frame = capture.size();
  std::vector<float> offsets(frame.width);
  float chance = 0;
  for (int x = 0; x < frame.width; ++x) {
    std::vector<float> column;
    for (int y = 0; y < frame.height; ++y) {
      if (!capture.isHidden(x, y))
        column.push_back(capture.at(x, y) - floor.black[placeOf(x, y)]);
    }
    // What a mask leaves of a column may be too little to tell its offset from noise.
    if (std::ssize(column) < frame.height / 4)
      continue;
    const float middle = quantile(column, 0.5f);
    double sum = 0, squares = 0, count = 0;
    for (const float value : column) {
      if (std::abs(value - middle) > hot)
        continue;
      sum += value;
      squares += value * value;
      ++count;
    }
    const double mean = sum / count;
    offsets[x] = std::abs(mean) < kMostOffset ? static_cast<float>(mean) : 0;
    chance += static_cast<float>((squares / count - mean * mean) / count / frame.width);
  }

  // Each is shrunk by the share of their variance that is noise, unless it stands well clear of the noise.
  const auto clear = [&](float offset) { return offset * offset > 25 * chance; };
  float variance = 0;
  for (const float offset : offsets)
    variance += std::min(offset * offset, 25 * chance) / frame.width;
  const float share = variance > 1.5f * chance ? 1 - chance / variance : 0;
  if (share == 0 && std::ranges::none_of(offsets, clear))
    return {};
  for (float& offset : offsets)
    offset *= clear(offset) ? 1 : share;
  return offsets;
}

/// What column offsets add to Samples::variance. That leaves out columns that are far off, as the median
/// does.
float varianceBetweenNeighbours(const std::vector<float>& columns) {
  constexpr float kMedianSquare = 0.455f;  // Of a standard normal variable.
  std::vector<float> squares;
  for (size_t x = 2; x < columns.size(); ++x)
    squares.push_back(std::pow(columns[x] - columns[x - 2], 2.0f) / 2);
  return squares.empty() ? 0 : quantile(squares, 0.5f) / kMedianSquare;
}

/// How far each pixel lies above its zone, and above its column.
std::vector<float> excessOf(const Capture& capture, const Floor& floor, const std::vector<float>& columns) {
  const auto [width, height] = capture.size();
  std::vector<float> excess;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Measurement& zone =
          floor.zones[y * kZones.height / height * kZones.width + x * kZones.width / width];
      const size_t place = placeOf(x, y);
      const float column = columns.empty() ? zone[place].mean : floor.black[place] + columns[x];
      excess.push_back(capture.isHidden(x, y) ? 0 : capture.at(x, y) - std::max(zone[place].mean, column));
    }
  }
  return excess;
}

/// A pixel is hot if it lies further above black than noise explains, and would be visible.
float hotThreshold(const Capture& capture, const Floor& floor) {
  constexpr float kVisible = 0.002f;
  // Averaging finds fainter ones, but those that a single frame's noise hides do no harm.
  const float deviation = std::sqrt(floor.variance / std::min(capture.frames(), 2));
  return std::max({6 * deviation, kVisible, 2.5f / capture.largestCount()});
}

/// Each dot is the brightest pixel of its area, and red if that is hot.
ReportPicture drawReport(Size frame, const std::vector<float>& excess, float threshold) {
  const Size half = reportSize(frame);
  const int reach = divideUp(frame.width, half.width);
  return paintBeforeAndAfter(half, [&](bool after, float across, float down) {
    const int centreX = static_cast<int>(across * frame.width);
    const int centreY = static_cast<int>(down * frame.height);
    float brightest = 0;
    for (int y = std::max(centreY - reach, 0); y < std::min(centreY + reach, frame.height); ++y) {
      for (int x = std::max(centreX - reach, 0); x < std::min(centreX + reach, frame.width); ++x) {
        const float value = excess[size_t(y) * frame.width + x] / threshold;
        brightest = after && value > 1 ? brightest : std::max(brightest, value);
      }
    }
    return brightest > 1 ? Vector3{1, 0.05f, 0.02f} : times({0.15f, 0.15f, 0.15f}, brightest * brightest);
  });
}

}  // namespace

Calibration calibrateDark(const Capture& capture, const SensorProfile& known) {
  constexpr float kMostHotShare = 0.005f;
  Floor floor(capture);
  requireDarkness(capture, floor);
  const std::vector<float> columns = columnOffsetsOf(capture, floor, hotThreshold(capture, floor));
  const float columnVariance = std::inner_product(columns.begin(), columns.end(), columns.begin(), 0.0f) /
                               static_cast<float>(capture.size().width);
  floor.variance = std::max(floor.variance - varianceBetweenNeighbours(columns), floor.variance / 16);
  const float counts = capture.largestCount();
  const std::vector<float> excess = excessOf(capture, floor, columns);
  const float threshold = hotThreshold(capture, floor);

  Calibration result{.replacesHotPixels = true, .errorName = "brightest pixel, in counts above black"};
  const int width = capture.size().width;
  for (int i = 0; i < std::ssize(excess); ++i) {
    result.errorBefore = std::max(result.errorBefore, excess[i] * counts);
    if (excess[i] > threshold)
      result.found.hotPixels.push_back({i % width, i / width});
    else
      result.errorAfter = std::max(result.errorAfter, excess[i] * counts);
  }
  const size_t hot = result.found.hotPixels.size();
  if (static_cast<float>(hot) > kMostHotShare * static_cast<float>(excess.size()))
    throw InputError("this is not a dark frame: {} pixels are lit, too many to be hot ones; {}", hot,
                     kCoverTheLens);

  result.found.blackLevel = floor.black;
  if (!columns.empty())
    result.found.columnOffsets = {columns, capture.gain};
  result.findings = {
      fmt::format("black level: {}", describeBlack(capture, floor.black)),
      fmt::format("hot pixels: {}, over {:.1f} counts above black", hot, threshold * counts),
      columns.empty() ? std::string("column offsets: none above the noise")
                      : fmt::format("column offsets: {:.2f} counts RMS", std::sqrt(columnVariance) * counts),
      fmt::format("read noise: {:.2f} counts{}", std::sqrt(floor.variance) * counts, describeGain(capture))};
  if (capture.gain) {
    const float scale = *capture.gain * Levels(capture, {floor.black, known.whiteLevel}).range(0);
    result.found.noise = {known.noise.value_or(SensorNoise{}).shot, floor.variance / (scale * scale)};
  }

  // A few dead pixels look the same.
  if (const float hidden = capture.hiddenShare({0, 0, capture.size()}); hidden > 0.001f)
    result.warnings.push_back(fmt::format(
        "{:.0f}% of the frame is blank, as under a privacy mask, and was left out; repeat this if "
        "the masks change",
        std::ceil(100 * hidden)));
  if (floor.level() < 2 * std::sqrt(floor.variance))
    result.warnings.emplace_back(
        "the sensor cuts its noise off at 0, so the read noise is more than it seems");
  constexpr float kNoticeable = 0.004f;
  if (known.blackLevel && std::abs((*known.blackLevel)[0] - floor.black[0]) > kNoticeable)
    result.warnings.push_back(
        fmt::format("the black level was taken to be {}; if no light got in, repeat any flat and chart",
                    describeBlack(capture, *known.blackLevel)));
  result.picture = drawReport(capture.size(), excess, threshold);
  return result;
}

}  // namespace ispd::calibration
