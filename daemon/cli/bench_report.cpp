#include "daemon/cli/bench_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "daemon/cli/timings_text.h"
#include "isp/base/text.h"
#include "isp/pipeline/tuned_launches.h"

namespace ispd::cli {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson msJson(double ms) {
  return ms > 0 ? OrderedJson(ms) : OrderedJson();
}

std::string tuningText(const std::vector<TunedPass>& passes) {
  constexpr const char* kRow = "{:>11} {:>8} {:>11} {:>8}  {}\n";
  const auto ms = [](const LaunchTime& time) { return fmt::format("{:.4f}", time.ms.value_or(0)); };
  std::string text = fmt::format(kRow, "default", "ms", "winner", "ms", "pass");
  for (const TunedPass& pass : passes) {
    const LaunchTime& usual = pass.tuning.candidates.front();
    const LaunchTime& winner = pass.tuning.candidates[pass.tuning.winner];
    const bool beaten = pass.tuning.winner > 0;
    text += fmt::format(kRow, toString(usual.config), ms(usual), beaten ? toString(winner.config) : "-",
                        beaten ? ms(winner) : "-",
                        fmt::format("{}: {} at {}", pass.name, pass.kernel, toString(pass.size)));
  }
  return text + "\n";
}

OrderedJson tuningJson(const TunedPass& pass) {
  OrderedJson candidates = OrderedJson::array();
  for (const LaunchTime& time : pass.tuning.candidates)
    candidates.push_back({{"shape", toString(time.config)}, {"ms", msJson(time.ms.value_or(0))}});
  return {{"name", pass.name},
          {"kernel", pass.kernel},
          {"size", toString(pass.size)},
          {"count", pass.tuning.passes.size()},
          {"default", candidates.front()},
          {"winner", candidates[pass.tuning.winner]},
          {"candidates", candidates}};
}

std::string frameText(double ms) {
  return ms > 0 ? msText(ms) + " ms a frame" : "unknown";
}

std::string verdict(const BenchReport& report) {
  const std::string rate = fmt::format("{:.4g} fps", report.sourceFps.value());
  if (report.holdsRate())
    return fmt::format("holds {}, in {:.0f}% of each frame's time", rate, 100 * report.load());
  return fmt::format("does not hold {}, but about {:.3g}; use a smaller frame, a lower rate or fewer stages",
                     rate, 1000 / report.latencyMs);
}

}  // namespace

std::string toText(const BenchReport& report) {
  return (report.tuned.empty() ? "" : tuningText(report.tuned)) + timingsText(report.timings) +
         fmt::format(
             "device time:   {}, with the passes launched together\n"
             "well lit:      {}, when nothing moves; all else is for a dark scene that moves{}\n"
             "host to host:  {:.3f} ms for one frame, and {:.1f} frames a second when they overlap\n"
             "verdict:       {}\n",
             frameText(report.frameMs), frameText(report.stillFrameMs),
             report.isNight ? ", with night's settings" : "", report.latencyMs, report.fps, verdict(report));
}

std::string toJson(const BenchReport& report) {
  const TimingReport& timings = report.timings;
  OrderedJson passes = OrderedJson::array();
  for (const PassCost& cost : timings.passes)
    passes.push_back({{"name", cost.pass.name},
                      {"count", cost.pass.count},
                      {"ms", msJson(cost.ms)},
                      {"bytes_per_pixel", cost.bytesPerPixel}});
  OrderedJson json{{"device", timings.device.name},
                   {"backend", timings.device.backend == compute::Backend::Cuda ? "cuda" : "opencl"},
                   {"input", timings.input.describe()},
                   {"passes", passes},
                   {"passes_ms", msJson(timings.total.ms)},
                   {"device_ms", msJson(report.frameMs)},
                   {"still_device_ms", msJson(report.stillFrameMs)},
                   {"bytes_per_pixel", timings.total.bytesPerPixel},
                   {"device_bytes", timings.deviceBytes},
                   {"latency_ms", report.latencyMs},
                   {"fps", report.fps},
                   {"night", report.isNight},
                   {"source_fps", report.sourceFps.value()},
                   {"holds_rate", report.holdsRate()}};
  for (const TunedPass& pass : report.tuned)
    json["autotune"].push_back(tuningJson(pass));
  return json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

}  // namespace ispd::cli
