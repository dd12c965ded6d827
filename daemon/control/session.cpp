#include "daemon/control/session.h"

#include "daemon/base/json_line.h"
#include "daemon/base/stream_json.h"
#include "daemon/control/calibration_requests.h"
#include "daemon/control/geometry_report.h"
#include "daemon/control/reports.h"
#include "isp/base/log.h"
#include "isp/base/printable.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

constexpr size_t kLongestRequest = size_t{64} << 10;
constexpr size_t kLongestQueue = 32;

Json refusal(const std::exception& error) {
  const bool badInput = dynamic_cast<const InputError*>(&error) != nullptr;
  return {{"ok", false}, {"error", printable(error.what())}, {"bad_input", badInput}};
}

Json parseRequest(const std::string& line) {
  Json request = Json::accept(line) ? fromLine(line) : Json();
  if (!request.contains("command"))
    throw InputError(R"(a request is one line of JSON, such as {{"command": "status"}})");
  return request;
}

size_t indexOf(const Json& word, const std::vector<std::string>& known, std::string_view what) {
  const auto name = word.get<std::string>();
  const auto found = std::find(known.begin(), known.end(), name);
  if (found == known.end())
    throw InputError("unknown {} '{}'; {}", what, name, suggest(name, known));
  return static_cast<size_t>(found - known.begin());
}

class Session {
public:
  Session(Channel& channel, Remote& remote) : channel_(channel), remote_(remote) {}

  void answer(const std::string& line, Clock::duration patience) {
    Json reply;
    try {
      reply = execute(parseRequest(line));
      reply["ok"] = true;
    } catch (const Json::exception& error) {
      reply = refusal(InputError("bad request: {}", reasonOf(error)));
    } catch (const std::exception& error) {
      reply = refusal(error);
    }
    const std::shared_ptr<const Snapshot> snapshot = std::move(payload_);
    const Clock::time_point deadline = Clock::now() + patience;
    channel_.writeLine(toLine(reply), deadline);
    if (!snapshot)
      return;
    for (const std::optional<FrameCopy>& view : snapshot->views) {
      if (view)
        channel_.write(view->bytes, deadline);
    }
  }

private:
  Json execute(const Json& request) {
    const auto command = request.at("command").get<std::string>();
    if (command == "status")
      return statusReport(remote_.status(), remote_.sections());
    if (command == "describe")
      return describe();
    if (command == "geometry")
      return geometry();
    if (command == "get")
      return valueReport(remote_.sections(), request.at("key").get<std::string>());
    if (command == "set")
      return set(request.at("values"));
    if (command == "save")
      return {{"file", remote_.save()}};
    if (command == "revert")
      return revert(request.value("what", "live"));
    if (command == "reload")
      return reload();
    if (command == "calibrate")
      return calibrate(request);
    if (command == "profile")
      return profileReport(remote_.profile());
    if (command == "focus")
      return focus();
    if (command == "watch")
      return watch(request);
    if (command == "frame")
      return frame();
    throw InputError("unknown command '{}'; {}", command,
                     suggest(command, {"status", "describe", "geometry", "get", "set", "save", "revert",
                                       "reload", "calibrate", "profile", "focus", "watch", "frame"}));
  }

  Json describe() const {
    Json reply = sectionsReport(remote_.sections());
    reply["files"] = Json::array();
    for (const FileInUse& file : remote_.files())
      reply["files"].push_back({{"role", file.role}, {"path", file.path}});
    reply["lenses"] = Json::object();
    for (const auto& [name, lens] : remote_.status().lenses)
      reply["lenses"][name] = toString(lens.calibration);
    return reply;
  }

  Json geometry() const {
    const ServiceStatus status = remote_.status();
    return geometryReport(status.picture, status.frameSize);
  }

  Json reload() {
    const Reloaded reloaded = remote_.reload();
    Json overridden = Json::object();
    for (const SavedOverride& each : reloaded.overridden)
      overridden[each.key] = each.message;
    return {{"needs_restart", reloaded.needsRestart}, {"overridden", std::move(overridden)}};
  }

  Json set(const Json& values) {
    if (!values.is_object() || values.empty())
      throw InputError(R"('values' is a map such as {{"nlm.strength": "1.5"}})");
    std::vector<config::Setting> settings;
    for (const auto& [key, value] : values.items())
      settings.push_back({key, value.is_string() ? value.get<std::string>() : toLine(value), "live"});
    remote_.set(settings);
    return Json::object();
  }

  Json revert(const std::string& what) {
    remote_.revert(
        static_cast<Remote::Revert>(indexOf(what, {"live", "last_save", "all", "calibration"}, "revert")));
    return Json::object();
  }

  Json calibrate(const Json& request) {
    const LiveCalibration outcome = remote_.calibrate(calibrationRequestOf(request));
    const auto& [format, bytes] = outcome.result.picture;
    payload_ = std::make_shared<Snapshot>(Snapshot{.views = {FrameCopy{format, bytes}}});
    return calibrationReport(outcome);
  }

  Json focus() {
    remote_.focus();
    return Json::object();
  }

  Json watch(const Json& request) {
    WatchOptions options{.startClip = request.value("start_clip", false)};
    const Json queue = request.value("queue", Json(1U));
    if (!queue.is_number_unsigned() || queue < 1 || queue > kLongestQueue)
      throw InputError("'queue' is a whole number from 1 to {}", kLongestQueue);
    queue.get_to(options.queue);
    for (const Json& name : request.at("views"))
      options.views.push_back(
          static_cast<View>(indexOf(name, {kViewNames.begin(), kViewNames.end()}, "view")));
    if (options.views.empty() || options.views.size() > kViewNames.size())
      throw InputError("'views' lists 1 to {} views", kViewNames.size());
    watch_ = remote_.watch(options);
    streamSent_ = nullptr;
    return Json::object();
  }

  /// Waits a second, in steps that let the server stop.
  std::shared_ptr<const Snapshot> nextSnapshot() {
    for (int step = 0; step < 5 && !channel_.isClosed(); ++step) {
      if (std::shared_ptr<const Snapshot> snapshot = watch_->next(200ms))
        return snapshot;
    }
    return nullptr;
  }

  Json frame() {
    if (!watch_)
      throw Error("this connection has no watch: none was started, or the connection was lost since");
    std::shared_ptr<const Snapshot> snapshot = nextSnapshot();
    Json reply = snapshot ? snapshotReport(*snapshot) : Json::object();
    reply["missed"] = watch_->missed();
    if (snapshot) {
      // Shading tables make it long, and it seldom changes.
      if (Json stream = toJson(snapshot->stream); stream != streamSent_)
        reply["stream"] = streamSent_ = std::move(stream);
    }
    payload_ = std::move(snapshot);
    return reply;
  }

  Channel& channel_;
  Remote& remote_;
  std::shared_ptr<Watch> watch_;
  Json streamSent_;
  std::shared_ptr<const Snapshot> payload_;  ///< Its views follow the reply.
};

}  // namespace

void serveClient(Channel& channel, Remote& remote, const ControlLimits& limits) noexcept {
  try {
    Session session(channel, remote);
    while (channel.waitForInput(Clock::now() + limits.idle))
      session.answer(channel.readLine(kLongestRequest, Clock::now() + limits.transfer), limits.transfer);
  } catch (const InputError& error) {
    turnAway(channel, error);
  } catch (const std::exception& error) {
    log::debug("a control client has gone: {}", error.what());
  }
}

void turnAway(Channel& channel, const std::exception& reason) noexcept {
  try {
    channel.writeLine(toLine(refusal(reason)), Clock::now());
  } catch (const std::exception& error) {
    log::debug("a control client has gone: {}", error.what());
  }
}

}  // namespace ispd
