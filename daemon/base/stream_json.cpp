#include "daemon/base/stream_json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "daemon/base/json_line.h"
#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

using Json = nlohmann::json;

void require(bool holds, std::string_view what) {
  if (!holds)
    throw InputError("impossible {}", what);
}

template <typename Read>
auto checked(std::string_view what, Read read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    throw InputError("bad description of {}: {}", what, reasonOf(error));
  }
}

// A pair for each type in a profile.

template <typename T>
Json encode(const T& value) {
  return value;
}
template <typename T>
void decode(const Json& json, T& value) {
  // The library would cast any number, whether or not it fits.
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    require(json.is_number_unsigned() ? std::in_range<T>(json.get<uint64_t>())
                                      : json.is_number_integer() && std::in_range<T>(json.get<int64_t>()),
            "whole number");
  }
  json.get_to(value);
}

void decode(const Json& json, float& value) {
  json.get_to(value);
  require(std::isfinite(value), "number");
}
template <typename T, size_t N>
void decode(const Json& json, std::array<T, N>& values) {
  for (size_t i = 0; i < N; ++i)
    decode(json.at(i), values[i]);
}

Json encode(const WhitePoint& grey) {
  return {{"red", grey.red}, {"blue", grey.blue}};
}
void decode(const Json& json, WhitePoint& grey) {
  decode(json.at("red"), grey.red);
  decode(json.at("blue"), grey.blue);
  require(grey.red > 0 && grey.blue > 0, "grey");
}

Json encode(const Matrix3& matrix) {
  return matrix.rows;
}
void decode(const Json& json, Matrix3& matrix) {
  decode(json, matrix.rows);
}

Json encode(const ShadingTable& table) {
  return {{"nodes", toString(table.nodes)}, {"gains", table.gains}};
}
void decode(const Json& json, ShadingTable& table) {
  table.nodes = parseSize(json.at("nodes").get<std::string>());
  for (const Json& gains : json.at("gains"))
    decode(gains, table.gains.emplace_back());
  require(table.nodes.width >= 2 && table.nodes.height >= 2 && std::ssize(table.gains) == table.nodes.area(),
          "shading table");
}

Json encode(const SensorNoise& noise) {
  return {{"shot", noise.shot}, {"read", noise.read}};
}
void decode(const Json& json, SensorNoise& noise) {
  decode(json.at("shot"), noise.shot);
  decode(json.at("read"), noise.read);
  require(noise.shot >= 0 && noise.read >= 0, "noise");
}

Json encode(const ExposureLimits& limits) {
  return {{"shortest_ms", limits.shortestMs},
          {"longest_ms", limits.longestMs},
          {"lowest_gain", limits.lowestGain},
          {"highest_gain", limits.highestGain}};
}
void decode(const Json& json, ExposureLimits& limits) {
  decode(json.at("shortest_ms"), limits.shortestMs);
  decode(json.at("longest_ms"), limits.longestMs);
  decode(json.at("lowest_gain"), limits.lowestGain);
  decode(json.at("highest_gain"), limits.highestGain);
}

template <typename T>
Json encode(const std::optional<T>& value) {
  return value ? encode(*value) : Json();
}
template <typename T>
void decode(const Json& json, std::optional<T>& value) {
  if (!json.is_null())
    decode(json, value.emplace());
}

template <typename T>
Json encode(const ByTemperature<T>& table) {
  Json list = Json::array();
  for (const auto& entry : table.entries)
    list.push_back({{"kelvin", entry.kelvin}, {"value", encode(entry.value)}});
  return list;
}
template <typename T>
void decode(const Json& json, ByTemperature<T>& table) {
  float previous = 1;
  for (const Json& item : json) {
    auto& entry = table.entries.emplace_back();
    decode(item.at("kelvin"), entry.kelvin);
    decode(item.at("value"), entry.value);
    require(entry.kelvin >= previous, "order of temperatures");
    previous = entry.kelvin;
  }
}

Json encode(const ColumnOffsets& offsets) {
  return {{"levels", offsets.levels}, {"gain", encode(offsets.gain)}, {"transposed", offsets.transposed}};
}
void decode(const Json& json, ColumnOffsets& offsets) {
  for (const Json& level : json.at("levels")) {
    decode(level, offsets.levels.emplace_back());
    require(std::abs(offsets.levels.back()) <= 1, "column offset");
  }
  decode(json.at("gain"), offsets.gain);
  decode(json.at("transposed"), offsets.transposed);
  require(offsets.gain.value_or(1) > 0, "gain");
}

Json encode(const SensorProfile& sensor) {
  return {{"black_level", encode(sensor.blackLevel)}, {"white_level", encode(sensor.whiteLevel)},
          {"knees", sensor.decompanding.knees},       {"balance", encode(sensor.balance)},
          {"greys", encode(sensor.ctCurve)},          {"color_matrices", encode(sensor.colorMatrices)},
          {"shading", encode(sensor.shading)},        {"noise", encode(sensor.noise)},
          {"hot_pixels", sensor.hotPixels},           {"column_offsets", encode(sensor.columnOffsets)}};
}
void decode(const Json& json, SensorProfile& sensor) {
  decode(json.at("black_level"), sensor.blackLevel);
  decode(json.at("white_level"), sensor.whiteLevel);
  for (const Json& knee : json.value("knees", Json::array()))
    decode(knee, sensor.decompanding.knees.emplace_back());
  require(!sensor.decompanding || sensor.decompanding.valid(), "decompanding curve");
  decode(json.at("balance"), sensor.balance);
  decode(json.at("greys"), sensor.ctCurve);
  decode(json.at("color_matrices"), sensor.colorMatrices);
  decode(json.at("shading"), sensor.shading);
  decode(json.at("noise"), sensor.noise);
  for (const Json& place : json.at("hot_pixels"))
    decode(place, sensor.hotPixels.emplace_back());
  if (json.contains("column_offsets"))
    decode(json.at("column_offsets"), sensor.columnOffsets);
  for (const auto& entry : sensor.shading.entries)
    require(entry.value.nodes == sensor.shading.entries.front().value.nodes, "mix of shading tables");
}

}  // namespace

Json toJson(const FrameFormat& format) {
  return {{"pixel", format.pixel.name},
          {"width", format.size.width},
          {"height", format.size.height},
          {"stride", format.stride},
          {"shift", format.shift},
          {"mono_is_raw", format.monoIsRaw},
          {"matrix", format.encoding.matrix == YuvMatrix::Bt709 ? "bt709" : "bt601"},
          {"range", format.encoding.range == YuvRange::Limited ? "limited" : "full"}};
}

Json toJson(const FrameMetadata& metadata) {
  return {{"sequence", metadata.sequence},         {"timestamp_ns", metadata.timestampNs},
          {"exposure_ms", metadata.exposureMs},    {"analogue_gain", metadata.analogueGain},
          {"wall_clock_ns", metadata.wallClockNs}, {"after_gap", metadata.afterGap}};
}

Json toJson(const StreamInfo& stream) {
  return {{"format", toJson(stream.format)},    {"fps", {stream.fps.numerator, stream.fps.denominator}},
          {"sensor", encode(stream.sensor)},    {"frame_count", encode(stream.frameCount)},
          {"sensor_name", stream.sensorName},   {"exposure", encode(stream.exposure)},
          {"blanked", toString(stream.blanked)}};
}

FrameFormat formatFromJson(const Json& json) {
  return checked("a format", [&] {
    FrameFormat format{PixelFormat::named(json.at("pixel").get<std::string>())};
    decode(json.at("width"), format.size.width);
    decode(json.at("height"), format.size.height);
    decode(json.at("stride"), format.stride);
    decode(json.at("shift"), format.shift);
    decode(json.at("mono_is_raw"), format.monoIsRaw);
    format.encoding = {json.at("matrix") == "bt709" ? YuvMatrix::Bt709 : YuvMatrix::Bt601,
                       json.at("range") == "limited" ? YuvRange::Limited : YuvRange::Full};
    format.validate();
    return format;
  });
}

FrameMetadata metadataFromJson(const Json& json) {
  return checked("a frame", [&] {
    FrameMetadata metadata;
    decode(json.at("sequence"), metadata.sequence);
    decode(json.at("timestamp_ns"), metadata.timestampNs);
    decode(json.at("exposure_ms"), metadata.exposureMs);
    decode(json.at("analogue_gain"), metadata.analogueGain);
    decode(json.at("after_gap"), metadata.afterGap);
    if (json.contains("wall_clock_ns"))
      decode(json.at("wall_clock_ns"), metadata.wallClockNs);
    require(metadata.exposureMs >= 0 && metadata.analogueGain > 0, "exposure");
    return metadata;
  });
}

StreamInfo streamFromJson(const Json& json) {
  return checked("a stream", [&] {
    StreamInfo stream{formatFromJson(json.at("format"))};
    decode(json.at("fps").at(0), stream.fps.numerator);
    decode(json.at("fps").at(1), stream.fps.denominator);
    require(stream.fps.numerator > 0 && stream.fps.denominator > 0, "frame rate");
    decode(json.at("sensor"), stream.sensor);
    decode(json.at("frame_count"), stream.frameCount);
    decode(json.at("sensor_name"), stream.sensorName);
    decode(json.at("exposure"), stream.exposure);
    // Each recording of a replay may add a list of its own.
    constexpr size_t kMostBlanked = 32 * kMostPolygons;
    stream.blanked = parsePolygons(json.value("blanked", "[]"), kMostBlanked);
    return stream;
  });
}

}  // namespace ispd
