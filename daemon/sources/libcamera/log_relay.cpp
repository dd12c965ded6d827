#include "daemon/sources/libcamera/log_relay.h"

#include <mutex>
#include <ostream>
#include <set>

#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

class Relay final : public std::streambuf {
  /// libcamera writes each message whole, from any thread: "[time] [thread] LEVEL category place text".
  std::streamsize xsputn(const char* text, std::streamsize length) override {
    std::string_view message = trim({text, static_cast<size_t>(length)});
    for (int field = 0; field < 2 && message.starts_with('['); ++field)
      message = trim(message.substr(message.find(']') + 1));
    if (message.starts_with("FATAL"))
      log::error("libcamera: {}", message);
    else if (message.starts_with("ERROR") && isNew(message))
      log::warning("libcamera: {}", message);
    else
      log::debug("libcamera: {}", message);
    return length;
  }

  bool isNew(std::string_view message) {
    // Some messages hold a counter, and would be new for ever.
    constexpr size_t kMostShown = 32;
    const std::lock_guard lock(mutex_);
    return shown_.size() < kMostShown && shown_.emplace(message).second;
  }

  std::mutex mutex_;
  std::set<std::string> shown_;
};

}  // namespace

std::ostream& libcameraLogRelay() {
  static Relay relay;
  static std::ostream stream(&relay);
  return stream;
}

}  // namespace ispd
