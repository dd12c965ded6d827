#include "daemon/devices/sensor_facts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "isp/base/text.h"

namespace ispd {
namespace {

using enum GainLaw::Kind;

struct KnownSensor {
  std::string_view model;
  SensorFacts facts;
};

constexpr std::array<KnownSensor, 9> kSensors{{
    {"imx219", {{{Reciprocal, 256}, 2, 1}, 4096, {3280, 2464}}},
    {"imx290", {{{Decibels, 0.3}, 2, 2}, 3840, {1920, 1080}}},
    {"imx296", {{{Decibels, 0.1}, 2, 2}, 3840, {1456, 1088}}},
    {"imx335", {{{Decibels, 0.3}, 2, 1}, 0, {2592, 1944}}},
    {"imx415", {{{Decibels, 0.3}, 2, 2}, 0, {3864, 2192}}},
    {"imx477", {{{Reciprocal, 1024}, 2, 2}, 4096, {4056, 3040}}},
    {"imx708", {{{Reciprocal, 1024}, 2, 2}, 4096, {4608, 2592}}},
    {"ov2740", {{{Linear, 128}, 2, 1}, 0, {1932, 1092}}},
    {"ov5647", {{{Linear, 16}, 2, 2}, 1024, {2592, 1944}}},
}};

/// Drivers add to the model's name: "imx708_wide", "m00_b_imx219 1-0010".
const KnownSensor* findSensor(std::string_view name) {
  const std::string lower = lowercase(name);
  const auto* found = std::ranges::find_if(
      kSensors, [&](const KnownSensor& sensor) { return lower.find(sensor.model) != std::string::npos; });
  return found == kSensors.end() ? nullptr : found;
}

}  // namespace

double GainLaw::gain(double code) const {
  switch (kind) {
  case Linear:
    return code / scale;
  case Reciprocal:
    return scale / std::max(scale - code, 1.0);
  case Decibels:
    return std::pow(10, code * scale / 20);
  case Unknown:
    break;
  }
  return 1;
}

double GainLaw::code(double gain) const {
  switch (kind) {
  case Linear:
    return gain * scale;
  case Reciprocal:
    return scale - scale / gain;
  case Decibels:
    return 20 * std::log10(gain) / scale;
  case Unknown:
    break;
  }
  return 0;
}

ControlFacts ControlFacts::over(const ControlFacts& lower) const {
  return {gainLaw.kind == Unknown ? lower.gainLaw : gainLaw,
          exposureDelay ? exposureDelay : lower.exposureDelay, gainDelay ? gainDelay : lower.gainDelay};
}

SensorFacts SensorFacts::of(std::string_view sensorName) {
  const KnownSensor* sensor = findSensor(sensorName);
  return sensor ? sensor->facts : SensorFacts{};
}

std::vector<std::string> SensorFacts::models() {
  std::vector<std::string> names(kSensors.size());
  std::ranges::transform(kSensors, names.begin(), &KnownSensor::model);
  return names;
}

std::string sensorModel(std::string_view entityName) {
  if (const KnownSensor* sensor = findSensor(entityName))
    return std::string(sensor->model);
  // An I2C driver ends the name with the bus and the address.
  const size_t space = entityName.rfind(' ');
  const bool hasAddress = space != std::string::npos && entityName.find('-', space) != std::string::npos;
  return std::string(hasAddress ? entityName.substr(0, space) : entityName);
}

std::string sensorVariant(std::string_view entityName) {
  const KnownSensor* sensor = findSensor(entityName);
  if (!sensor)
    return sensorModel(entityName);
  const std::string lower = lowercase(entityName);
  const size_t start = lower.find(sensor->model);
  return lower.substr(start, lower.find(' ', start) - start);
}

}  // namespace ispd
