#include "isp/calibration/common.h"

#include <algorithm>
#include <cmath>

#include "isp/control/balance.h"

namespace ispd::calibration {
namespace {

/// Lights whose reciprocal temperatures are nearer than this look the same: 250 K apart in daylight.
constexpr float kSameLight = 10e-6f;

template <typename T>
void addEntries(ByTemperature<T>& to, const ByTemperature<T>& from) {
  for (const auto& added : from.entries) {
    std::erase_if(to.entries,
                  [&](const auto& old) { return std::abs(1 / old.kelvin - 1 / added.kelvin) < kSameLight; });
    to.entries.insert(
        std::ranges::find_if(to.entries, [&](const auto& old) { return old.kelvin > added.kelvin; }), added);
  }
}

ShadingTable resampled(const ShadingTable& table, Size nodes) {
  ShadingTable result{nodes};
  for (int row = 0; row < nodes.height; ++row) {
    for (int column = 0; column < nodes.width; ++column)
      result.gains.push_back(table.at(column / (nodes.width - 1.0f), row / (nodes.height - 1.0f)));
  }
  return result;
}

uint8_t toSrgb(float light) {
  light = std::clamp(light, 0.0f, 1.0f);
  const float level = light < 0.0031308f ? 12.92f * light : 1.055f * std::pow(light, 1 / 2.4f) - 0.055f;
  return static_cast<uint8_t>(std::lround(255 * level));
}

}  // namespace

void Calibration::addTo(SensorProfile& profile) const {
  if (found.blackLevel)
    profile.blackLevel = found.blackLevel;
  if (found.noise)
    profile.noise = found.noise;
  if (replacesHotPixels) {
    profile.hotPixels = found.hotPixels;
    profile.columnOffsets = found.columnOffsets;
  }
  addEntries(profile.ctCurve, found.ctCurve);
  addEntries(profile.colorMatrices, found.colorMatrices);
  if (!found.shading.empty()) {
    const Size nodes = found.shading.entries.front().value.nodes;
    for (auto& [kelvin, table] : profile.shading.entries) {
      if (table.nodes != nodes)
        table = resampled(table, nodes);
    }
    addEntries(profile.shading, found.shading);
  }
}

void requireColor(const Capture& capture) {
  if (capture.isMono())
    throw InputError("a mono sensor has no colour to calibrate; it needs only a dark frame and a flat field");
}

void requireLight(std::string_view subject, float highlight) {
  constexpr float kDimmest = 0.1f;
  if (highlight < kDimmest)
    throw BadExposure("{} is too dark: it reaches {:.0f}% of full scale; expose it to between 50 and 80%",
                      subject, 100 * std::max(highlight, 0.0f));
}

void keepGuessedBlack(Calibration& result, const Capture& capture, const SensorProfile& known,
                      const Levels& levels) {
  if (known.blackLevel)
    return;
  result.found.blackLevel = levels.black();
  result.warnings.push_back(
      fmt::format("the black level is not known, so {} is assumed and stored; to be exact, calibrate a dark "
                  "frame first or set black_level.level",
                  describeBlack(capture, levels.black())));
}

float settleTemperature(Calibration& result, std::optional<float> given, const Vector3& grey,
                        const SensorProfile& known) {
  // Use AWB's own estimator, so that it finds the same temperature at run time.
  const float estimate = temperatureOf({grey[1] / grey[0], 1, grey[1] / grey[2]}, known.ctCurve);
  const float kelvin = given.value_or(10 * std::round(estimate / 10));
  result.findings.push_back(fmt::format("light: {:.0f} K{}", kelvin, given ? "" : ", estimated"));
  return kelvin;
}

std::string describeBlack(const Capture& capture, const std::array<float, 4>& black) {
  const auto count = [&](size_t place) {
    return std::round(10 * black[place] * capture.largestCount()) / 10;
  };
  if (count(0) == count(1) && count(0) == count(2) && count(0) == count(3))
    return fmt::format("{:g}", count(0));
  return fmt::format("{:g}, {:g}, {:g}, {:g}", count(0), count(1), count(2), count(3));
}

std::string describeGain(const Capture& capture) {
  return capture.gain ? fmt::format(" at gain {:.3g}", *capture.gain)
                      : "; not stored, since the gain is not known";
}

ReportPicture paintBeforeAndAfter(Size half, const Painter& paint) {
  constexpr int kGap = 8;
  ReportPicture picture{{PixelFormat::named("RGB24"), {2 * half.width + kGap, half.height}}};
  for (int y = 0; y < half.height; ++y) {
    for (const bool after : {false, true}) {
      for (int x = 0; x < half.width; ++x) {
        for (const float light : paint(after, (x + 0.5f) / half.width, (y + 0.5f) / half.height))
          picture.bytes.push_back(toSrgb(light));
      }
      if (!after)
        picture.bytes.insert(picture.bytes.end(), size_t{3} * kGap, 255);
    }
  }
  return picture;
}

Size reportSize(Size frame) {
  constexpr int kLongestSide = 640;
  const int longest = std::max(frame.width, frame.height);
  return {divideUp(frame.width * kLongestSide, longest), divideUp(frame.height * kLongestSide, longest)};
}

}  // namespace ispd::calibration
