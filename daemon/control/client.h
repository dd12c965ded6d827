#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "daemon/control/channel.h"
#include "daemon/stream/remote.h"

namespace ispd {

/// A connection to a running service, for one thread at a time. If the service has dropped it, as it does an
/// idle one, the next request connects again, and starts with no watch.
class ControlClient {
public:
  /// Throws Error, with the cure, if no service answers there.
  explicit ControlClient(std::string path);

  /// The reply, without its "ok". Throws InputError or Error with the service's message.
  nlohmann::json request(const nlohmann::json& message);

  /// The bytes that followed the last reply.
  std::span<const uint8_t> payload() const { return payload_; }

  /// Starts or replaces this connection's watch. It lapses after 30 s without a request.
  void watch(const WatchOptions& options);
  /// Nothing if no frame came within a second.
  std::optional<Snapshot> frame();

private:
  void connect();
  nlohmann::json exchange(const nlohmann::json& message);

  std::string path_;
  std::optional<Channel> channel_;
  std::vector<uint8_t> payload_;  ///< Of the last reply.
  StreamInfo stream_;             ///< Sent only when it changes.
};

}  // namespace ispd
