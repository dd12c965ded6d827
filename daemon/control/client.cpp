#include "daemon/control/client.h"

#include <cerrno>
#include <cstring>

#include "daemon/base/json_line.h"
#include "daemon/base/stream_json.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

constexpr size_t kLongestReply = size_t{64} << 20;
constexpr size_t kLargestPayload = size_t{2} << 30;

Clock::duration patienceFor(const Json& message) {
  const std::string command = message.is_object() ? message.value("command", "") : "";
  const bool mayCompile = command == "set" || command == "reload" || command == "revert" ||
                          command == "save" || command == "calibrate";
  return mayCompile ? 600s : 15s;
}

}  // namespace

ControlClient::ControlClient(std::string path) : path_(std::move(path)) {
  connect();
}

void ControlClient::connect() {
  UniqueFd socket = connectTo(path_);
  if (!socket) {
    const int reason = errno;
    throw Error("cannot connect to {}: {}; {}", path_, std::strerror(reason),
                reason == EACCES ? "join the service's group (usermod -aG ispd $USER), and log in again"
                                 : "is ispd running?");
  }
  channel_.emplace(std::move(socket));
}

Json ControlClient::exchange(const Json& message) {
  const Clock::time_point deadline = Clock::now() + patienceFor(message);
  try {
    channel_->writeLine(toLine(message), deadline);
  } catch (const Error&) {
    // A service that hangs up says why first.
    if (!channel_->isClosed())
      throw;
  }
  Json reply = Json::parse(channel_->readLine(kLongestReply, deadline), nullptr, false);
  if (!reply.contains("ok") || reply.value("bytes", size_t{0}) > kLargestPayload)
    throw Error("the reply is not one of ispd's");
  payload_.resize(reply.value("bytes", size_t{0}));
  channel_->read(payload_, deadline);
  return reply;
}

Json ControlClient::request(const Json& message) {
  if (!channel_ || channel_->isClosed())
    connect();
  Json reply;
  try {
    reply = exchange(message);
  } catch (const std::exception& error) {
    // What is left of this reply must not pass for the next.
    channel_.reset();
    throw Error("no answer from {}: {}", path_, error.what());
  }
  if (reply.at("ok") != true) {
    if (reply.value("bad_input", false))
      throw InputError("{}", reply.value("error", ""));
    throw Error("{}", reply.value("error", ""));
  }
  reply.erase("ok");
  return reply;
}

void ControlClient::watch(const WatchOptions& options) {
  Json views = Json::array();
  for (View view : options.views)
    views.push_back(kViewNames.at(static_cast<size_t>(view)));
  request(
      {{"command", "watch"}, {"views", views}, {"queue", options.queue}, {"start_clip", options.startClip}});
}

std::optional<Snapshot> ControlClient::frame() {
  const Json reply = request({{"command", "frame"}});
  if (!reply.contains("views"))
    return std::nullopt;
  if (reply.contains("stream"))
    stream_ = streamFromJson(reply.at("stream"));

  Snapshot snapshot{.stream = stream_,
                    .black = reply.at("black").get<float>(),
                    .white = reply.at("white").get<float>(),
                    .balance = reply.at("balance").get<Vector3>(),
                    .kelvin = reply.at("kelvin").get<float>(),
                    .digitalGain = reply.at("digital_gain").get<float>()};
  std::span<const uint8_t> bytes = payload_;
  for (const Json& view : reply.at("views")) {
    std::optional<FrameCopy>& copy = snapshot.views.emplace_back();
    if (view.is_null())
      continue;
    const FrameFormat format = formatFromJson(view.at("format"));
    if (bytes.size() < format.byteSize())
      throw Error("a frame from {} is cut short", path_);
    copy.emplace().assign({&format, bytes, metadataFromJson(view.at("metadata"))});
    bytes = bytes.subspan(format.byteSize());
  }
  return snapshot;
}

}  // namespace ispd
