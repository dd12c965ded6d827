#include "daemon/cli/ctl_status.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "isp/base/printable.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

using Json = nlohmann::json;

/// JSON has null in the place of NaN.
double number(const Json& value) {
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

double number(const Json& object, const char* key) {
  return number(object.at(key));
}

std::string words(const Json& object, const char* key) {
  return printable(object.at(key).get<std::string>());
}

/// Prometheus's text format.
class Metrics {
public:
  void begin(std::string_view name, std::string_view help) {
    name_ = fmt::format("ispd_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                         name.ends_with("_total") ? "counter" : "gauge");
  }

  void sample(std::string_view label, const std::string& of, double value) {
    // With no control characters left, JSON's escapes are Prometheus's.
    text_ += fmt::format("{}{{{}={}}} {:.12g}\n", name_, label, Json(printable(of)).dump(), value);
  }

  void single(std::string_view name, std::string_view help, double value) {
    begin(name, help);
    text_ += fmt::format("{} {:.12g}\n", name_, value);
  }

  /// A series may appear only once, so items of one name are added up.
  template <typename Measure>
  void byName(std::string_view label, const Json& items, Measure measure) {
    std::map<std::string, double> sums;
    for (const Json& item : items)
      sums[words(item, "name")] += measure(item);
    for (const auto& [name, sum] : sums)
      sample(label, name, sum);
  }

  const std::string& text() const { return text_; }

private:
  std::string name_;
  std::string text_;
};

}  // namespace

std::string statusText(const Json& status) {
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    if (!value.empty())
      text += fmt::format("{:12}{}\n", label, value);
  };
  row("state", words(status, words(status, "activity").empty() ? "state" : "activity"));
  row("frames", fmt::format("{}, and {} dropped", status.at("frames").dump(), status.at("dropped").dump()));
  row("rate", fmt::format("{:.1f} a second, with a latency of {:.1f} ms", number(status, "fps"),
                          number(status, "latency_ms")));
  row("device", words(status, "device"));
  row("input", words(status, "input_memory"));
  const double exposure = number(status, "exposure_ms");
  row("exposure", fmt::format("{}, analogue gain {:.2f}, digital gain {:.2f}",
                              exposure > 0 ? fmt::format("{:.2f} ms", exposure) : "time unknown",
                              number(status, "analogue_gain"), number(status, "digital_gain")));
  const Json& balance = status.at("balance");
  const double kelvin = number(status, "kelvin");
  row("balance",
      fmt::format("red {:.2f}, green {:.2f}, blue {:.2f}{}", number(balance.at(0)), number(balance.at(1)),
                  number(balance.at(2)), kelvin > 0 ? fmt::format(", at {:.0f} K", kelvin) : ""));
  // A service that has run since before an upgrade reports neither.
  const double lux = status.value("lux", 0.0);
  const int flickerHz = status.value("flicker_hz", 0);
  row("light", lux > 0 ? fmt::format("about {:.{}f} lux", lux, lux < 10 ? 1 : 0) : "");
  row("flicker", flickerHz > 0 ? fmt::format("{} Hz mains detected", flickerHz) : "");
  row("day/night", printable(status.value("day_night", "")));
  if (const Json focus = status.value("focus", Json()); focus.is_object())
    row("focus",
        fmt::format("{}, with the lens at {:.3f}", words(focus, "state"), number(focus, "position")));
  row("readers", status.at("readers").dump());
  for (const Json& sink : status.at("sinks")) {
    const std::string problem = words(sink, "problem");
    const std::string path = words(sink, "memory");
    const std::string format = words(sink, "format") + (path.empty() ? "" : ", " + path);
    const std::string idle = sink.value("waits_for_reader", false) ? ", no reader" : "";
    row("sink", fmt::format("{}: {}, {} dropped", words(sink, "name"),
                            problem.empty() ? format + idle : problem, sink.at("dropped").dump()));
  }
  row("shedding", join(status.at("shed").get<std::vector<std::string>>()));
  row("last error", words(status, "last_error"));

  if (!status.at("passes").empty())
    text += fmt::format("\n{:>10}  pass\n", "median ms");
  for (const Json& pass : status.at("passes"))
    text += fmt::format("{:10.3f}  {}\n", number(pass, "ms"), words(pass, "name"));

  if (!status.at("values").empty())
    text += fmt::format("\n{:40}  from\n", "value");
  for (const auto& [key, value] : status.at("values").items())
    text += fmt::format("{:40}  {}\n", printable(key) + "=" + words(value, "value"), words(value, "origin"));

  // A service that has not been restarted since an upgrade has none.
  const Json automatic = status.value("auto", Json::object());
  if (!automatic.empty())
    text += fmt::format("\n{:40}  now\n", "auto");
  for (const auto& [key, value] : automatic.items())
    text += fmt::format("{:40}  {}\n", printable(key), printable(value.get<std::string>()));
  return text;
}

std::string statusMetrics(const Json& status) {
  Metrics metrics;
  metrics.begin("state", "1 for the state that the service is in.");
  for (const char* state : {"starting", "streaming", "idle", "waiting"})
    metrics.sample("state", state, status.at("state") == state);
  metrics.begin("device_info", "The compute device.");
  metrics.sample("device", words(status, "device"), 1);
  metrics.single("frames_total", "Frames processed.", number(status, "frames"));
  metrics.single("dropped_frames_total", "Frames of the camera that were never processed.",
                 number(status, "dropped"));
  metrics.single("frames_per_second", "The recent frame rate.", number(status, "fps"));
  metrics.single("latency_seconds", "From a frame's arrival to handing it to the sinks.",
                 number(status, "latency_ms") / 1000);
  metrics.single("readers", "Loopbacks, shared sinks and pipes that are being read.",
                 number(status, "readers"));
  metrics.single("exposure_seconds", "The exposure time; 0 if unknown.",
                 number(status, "exposure_ms") / 1000);
  metrics.single("analogue_gain", "The sensor's gain.", number(status, "analogue_gain"));
  metrics.single("digital_gain", "The chain's gain.", number(status, "digital_gain"));
  metrics.single("color_temperature_kelvin", "Of the light; 0 if unknown.", number(status, "kelvin"));
  metrics.single("illuminance_lux", "An estimate of the light on the scene; 0 if unknown.",
                 status.value("lux", 0.0));
  metrics.single("flicker_hertz", "The mains frequency that has been detected; 0 if none.",
                 status.value("flicker_hz", 0));
  metrics.single("night", "1 at night.", status.value("day_night", "") == "night");
  metrics.single("shed_settings", "Settings that load shedding holds down.",
                 static_cast<double>(status.at("shed").size()));

  metrics.begin("balance_gain", "The white balance.");
  size_t index = 0;
  for (const char* channel : {"red", "green", "blue"})
    metrics.sample("channel", channel, number(status.at("balance").at(index++)));
  metrics.begin("pass_seconds", "A pass's median time on the device.");
  metrics.byName("pass", status.at("passes"), [](const Json& pass) { return number(pass, "ms") / 1000; });
  metrics.begin("sink_dropped_frames_total", "Frames that a sink was too slow for.");
  metrics.byName("sink", status.at("sinks"), [](const Json& sink) { return number(sink, "dropped"); });
  metrics.begin("sink_failing", "1 while a sink does not work.");
  metrics.byName("sink", status.at("sinks"),
                 [](const Json& sink) { return !words(sink, "problem").empty(); });
  return metrics.text();
}

}  // namespace ispd::cli
