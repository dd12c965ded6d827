#include "daemon/doctor/bug_report.h"

#include <sys/utsname.h>

#include <filesystem>
#include <fstream>

#include "daemon/devices/udev.h"
#include "daemon/sources/v4l2/route_formats.h"
#include "isp/base/text.h"

namespace ispd::doctor {
namespace {

/// The rest of the file's first line that starts so. The device tree ends its strings with a zero.
std::string lineOf(const std::filesystem::path& path, std::string_view start = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(start))
      return std::string(trim(line.substr(start.size(), line.find('\0'))));
  }
  return {};
}

std::string describeSection(const std::string& title, const config::Section& section) {
  std::string text = title + ":";
  for (const config::Setting& setting : section.settings)
    text += fmt::format(" {}={}", setting.key, setting.value);
  return text + "\n";
}

std::string describePad(const v4l2::Pad& pad) {
  try {
    const std::string format = pad.node.empty() ? "" : v4l2::describeFormatAt(pad);
    return format.empty() ? pad.describe() : fmt::format("{} [{}]", pad.describe(), format);
  } catch (const Error& error) {
    return fmt::format("{} [{}]", pad.describe(), error.what());
  }
}

/// Replaces what follows each `marker`, up to one of `ends`.
void blankAfter(std::string& text, std::string_view marker, const char* ends) {
  for (size_t at = 0; (at = lowercase(text).find(marker, at)) != std::string::npos;) {
    at += marker.size();
    text.replace(at, std::min(text.find_first_of(ends, at), text.size()) - at, "...");
  }
}

}  // namespace

std::string describeSystem() {
  utsname kernel{};
  uname(&kernel);
  const std::string board = lineOf("/proc/device-tree/model");
  return fmt::format("kernel: {} {} on {}\nsystem: {}\nboard:  {}\n", kernel.sysname, kernel.release,
                     kernel.machine, lineOf("/etc/os-release", "PRETTY_NAME="),
                     board.empty() ? lineOf("/sys/class/dmi/id/product_name") : board);
}

std::string describeSettings(const config::Config& config) {
  std::string text = describeSection("source " + config.source.type, config.source);
  if (config.sensor)
    text += fmt::format("sensor: {}\n", config.sensor->value);
  for (const config::Section* section :
       {&config.compute, &config.exposure, &config.focus, &config.dayNight, &config.motion, &config.privacy})
    text += describeSection(section->type, *section);
  for (const config::Section& stage : config.stages.value_or(std::vector<config::Section>{}))
    text += describeSection("stage " + stage.type, stage);
  text += describeSection("set", {.settings = config.stageSettings});
  for (const config::Section& sink : config.sinks)
    text += describeSection("sink " + sink.type, sink);
  return text;
}

std::string describeMediaGraphs() {
  std::string text;
  for (const UdevDevice& device : findDevices("media", "media*", {"model"})) {
    const auto model = device.attributes.find("model");
    text += fmt::format("{}: {}\n", device.node, model == device.attributes.end() ? "" : model->second);
    try {
      const v4l2::MediaGraph graph(device.node);
      for (const v4l2::Link& link : graph.links()) {
        text += fmt::format("  {} -> {}{}{}\n", describePad(link.source), describePad(link.sink),
                            link.isEnabled ? "" : " (off)", link.isImmutable ? " (fixed)" : "");
      }
    } catch (const Error& error) {
      text += fmt::format("  {}\n", error.what());
    }
  }
  return text.empty() ? "none\n" : text;
}

std::vector<std::string> serialNumbers() {
  std::vector<std::string> serials{lineOf("/proc/device-tree/serial-number"),
                                   lineOf("/sys/class/dmi/id/product_serial")};
  std::error_code absent;
  for (const auto& device : std::filesystem::directory_iterator("/sys/bus/usb/devices", absent)) {
    // A root hub gives its bus's address, which the report needs.
    if (!device.path().filename().string().starts_with("usb"))
      serials.push_back(lineOf(device.path() / "serial"));
  }
  return serials;
}

std::string withoutSerialNumbers(std::string text, const std::vector<std::string>& serials) {
  // Shorter ones, such as 0001, tell no two devices apart, and occur by chance.
  constexpr size_t kShortestSerial = 6;
  for (const std::string& serial : serials) {
    for (size_t at = 0;
         serial.size() >= kShortestSerial && (at = text.find(serial, at)) != std::string::npos;)
      text.replace(at, serial.size(), "...");
  }
  blankAfter(text, "/by-id/", " '\n");
  blankAfter(text, "fuse id", "\n");
  blankAfter(text, "serial number", "\n");
  return text;
}

}  // namespace ispd::doctor
