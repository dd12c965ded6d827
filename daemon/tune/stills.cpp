#include "daemon/tune/stills.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "daemon/base/clock.h"
#include "daemon/files/jpeg.h"
#include "daemon/tune/preview.h"
#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd::tune {
namespace {

Snapshot nextStill(ControlClient& client, View view) {
  constexpr int kPatienceSeconds = 20;
  client.watch({.views = {view}});
  for (int second = 0; second < kPatienceSeconds; ++second) {
    if (std::optional<Snapshot> still = client.frame(); still && still->views.at(0))
      return std::move(*still);
  }
  throw Error("the camera gives no frames");
}

/// "name.param" for the first stage of a type that runs, or nothing.
std::optional<std::string> runningKey(const nlohmann::json& sections, const char* type, const char* param) {
  for (const nlohmann::json& section : sections) {
    if (section.at("kind") == "stage" && section.at("type") == type &&
        section.at("params")[0]["value"] == "true")
      return fmt::format("{}.{}", section.at("name").get<std::string>(), param);
  }
  return std::nullopt;
}

/// Small enough for a chart's patch, and large enough to average the noise.
calibration::Region patchAround(std::array<float, 2> place, Size frame) {
  const int side = std::min({std::max(frame.width / 160 * 2, 6), frame.width, frame.height});
  const auto start = [&](float share, int length) {
    return std::clamp(static_cast<int>(share * length) - side / 2, 0, length - side) & ~1;
  };
  return {start(place[0], frame.width), start(place[1], frame.height), {side, side}};
}

Vector3 lightAt(const Snapshot& still, std::array<float, 2> place) {
  constexpr float kDarkest = 0.004f;
  calibration::Capture capture(still.views.at(0).value().view());
  capture.hideBlanked();
  const calibration::Region patch = patchAround(place, capture.size());
  if (capture.hiddenShare(patch) > 0.5f)
    throw InputError("that spot is under a privacy mask; pick another");
  const calibration::Levels levels(capture, profileInUse(still));
  const calibration::Measurement samples = capture.measure(patch);
  if (levels.isClipped(samples))
    throw InputError("that spot is clipped, so its colour is lost; pick a darker grey");
  const Vector3 light = levels.color(samples);
  if (std::ranges::min(light) < kDarkest)
    throw InputError("that spot is too dark or too colourful to be grey; pick a lighter grey");
  return light;
}

}  // namespace

Response snapshot(ControlClient& client) {
  constexpr int kQuality = 97;
  return {200, encodeJpeg(nextStill(client, View::After).views.at(0).value().view(), kQuality), "image/jpeg"};
}

nlohmann::json pickGrey(ControlClient& client, std::array<float, 2> place) {
  if (!(std::ranges::min(place) >= 0 && std::ranges::max(place) <= 1))
    throw InputError("'place' is x and y as shares of the sensor's frame, from 0 to 1");
  const nlohmann::json sections = client.request({{"command", "describe"}}).at("sections");
  const std::optional<std::string> key = runningKey(sections, "white_balance", "gains");
  if (!key)
    throw InputError("the chain runs no white_balance stage");
  if (client.request({{"command", "status"}}).at("day_night") == "night")
    throw InputError(
        "it is night, and gains from this light would tint the day's picture; pick a grey by day");

  const Snapshot still = nextStill(client, View::Raw);
  Vector3 light = lightAt(still, place);
  // One frame's noise would tint the picture by some percent.
  constexpr int kFrames = 8;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
  for (int count = 1; count < kFrames && Clock::now() < deadline; ++count) {
    if (const std::optional<Snapshot> later = client.frame(); later && later->views.at(0))
      std::ranges::transform(light, lightAt(*later, place), light.begin(), std::plus{});
  }
  // LSC comes before the gains, and changes the colour towards the corners.
  const ByTemperature<ShadingTable>& shading = still.stream.sensor.shading;
  if (const auto lsc = runningKey(sections, "lens_shading", "strength"); lsc && !shading.empty()) {
    const auto strength = static_cast<float>(
        parseNumber(client.request({{"command", "get"}, {"key", *lsc}}).at("value").get<std::string>()));
    const auto tables = shading.at(still.kelvin);
    const Vector3 from = tables.from.at(place[0], place[1]), to = tables.to.at(place[0], place[1]);
    for (size_t c = 0; c < 3; ++c)
      light[c] *= std::lerp(1.0f, std::lerp(from[c], to[c], tables.share), strength);
  }
  const std::string gains = fmt::format("[{:.3f}, {:.3f}]", light[1] / light[0], light[1] / light[2]);
  client.request({{"command", "set"}, {"values", {{*key, gains}}}});
  return {{"key", *key}, {"gains", gains}};
}

}  // namespace ispd::tune
