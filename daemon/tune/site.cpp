#include "daemon/tune/site.h"

#include <fmt/format.h>

#include "daemon/base/json_line.h"
#include "daemon/files/jpeg.h"
#include "daemon/tune/preview.h"
#include "daemon/tune/stills.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd::tune {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

Response pageFile(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kFiles{
#include "page_files.inc"
  };
  static const std::map<std::string_view, std::string> kTypes{
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
  const auto file = kFiles.find(name);
  if (file == kFiles.end())
    return {404, "There is no such page.\n"};
  return {200, std::string(file->second), kTypes.at(name.substr(name.rfind('.'))) + "; charset=utf-8"};
}

PreviewOptions previewOptions(const Fields& query) {
  constexpr Range kSide{16, 2048};
  PreviewOptions options;
  const auto read = [&](const char* name, auto& value, Range range) {
    if (query.contains(name))
      value = std::clamp(parseNumber(query.at(name)), range.min, range.max);
  };
  read("width", options.viewport.width, kSide);
  read("height", options.viewport.height, kSide);
  read("zoomed", options.zoomed, {0, 1});
  read("x", options.centre[0], {0, 1});
  read("y", options.centre[1], {0, 1});
  read("split", options.split, {0, 1});
  if (query.contains("view"))
    Param("view", &options.look, {"after", "split", "motion", "raw", "saved"}, "").set(query.at("view"));
  return options;
}

}  // namespace

void Site::warnIfAbsent() const {
  try {
    const ControlClient client(socketPath_);
  } catch (const Error& error) {
    log::warning("{} (the page will wait for it)", error.what());
  }
}

Response Site::answer(std::string_view resource, const Request& request) {
  try {
    if (request.method == "POST")
      return resource == "command" ? command(request.body) : pageFile("");
    if (resource == "report")
      return calibrations_.report(request.query);
    if (resource == "sensor.yaml") {
      ControlClient client(socketPath_);
      return CalibrationRelay::profile(client);
    }
    if (resource == "snapshot.jpg") {
      ControlClient client(socketPath_);
      return snapshot(client);
    }
    return resource == "frame" ? frame(request.query) : pageFile(resource.empty() ? "index.html" : resource);
  } catch (const Json::exception& error) {
    return {400, fmt::format("the request is malformed: {}", reasonOf(error))};
  } catch (const InputError& error) {
    return {400, error.what()};
  } catch (const std::exception& error) {
    return {503, error.what()};
  }
}

Response Site::command(const std::string& body) {
  const Json message = fromLine(body);
  const std::vector<std::string> known{"status", "describe", "geometry", "set",       "grey",
                                       "focus",  "save",     "revert",   "calibrate", "profile"};
  const std::string name = message.at("command");
  if (std::ranges::find(known, name) == known.end())
    throw InputError("unknown command '{}'; {}", name, suggest(name, known));

  ControlClient client(socketPath_);
  if (name == "grey")
    return {200, pickGrey(client, message.at("place").get<std::array<float, 2>>()).dump(),
            "application/json"};
  const Json reply = name == "calibrate" ? calibrations_.calibrate(client, message) : client.request(message);
  return {200, reply.dump(), "application/json"};
}

Response Site::frame(const Fields& query) {
  const PreviewOptions options = previewOptions(query);
  std::optional<Snapshot> snapshot;
  {
    Watcher& watcher = watchers_.at(static_cast<size_t>(options.look));
    const std::lock_guard lock(watcher.mutex);
    // Only a connection that has just worked is put back.
    std::unique_ptr<ControlClient> client = std::move(watcher.client);
    if (!client) {
      client = std::make_unique<ControlClient>(socketPath_);
      client->watch({.views = viewsFor(options.look)});
    }
    snapshot = client->frame();
    watcher.client = std::move(client);
    watcher.lastUse = Clock::now();
  }
  if (!snapshot)
    return {204};

  const Preview preview = render(*snapshot, options);
  const auto [left, top, size] = preview.region;
  const Json facts{{"size", {preview.whole.width, preview.whole.height}},
                   {"region", {left, top, size.width, size.height}},
                   {"histogram", preview.histogram},
                   {"clipped", preview.clipped},
                   {"focus", preview.focus},
                   {"has_motion", preview.hasMotion}};
  // Noise is judged when zoomed in, where a coarser JPEG would smooth it away.
  const int quality = options.zoomed ? 96 : 82;
  return {200, encodeJpeg(preview.picture.view(), quality), "image/jpeg", {{"Frame-Facts", facts.dump()}}};
}

void Site::dropIdleWatches() {
  for (Watcher& watcher : watchers_) {
    const std::unique_lock lock(watcher.mutex, std::try_to_lock);
    if (lock && Clock::now() - watcher.lastUse > 3s)
      watcher.client.reset();
  }
}

}  // namespace ispd::tune
