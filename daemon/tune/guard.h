#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "daemon/tune/http.h"

namespace ispd::tune {

struct Address {
  std::string host;  ///< An IPv6 address has no brackets.
  std::optional<int> port;

  /// Reads "HOST", "HOST:PORT" or "[IPV6]:PORT".
  static std::optional<Address> parse(std::string_view text);
  bool isLoopback() const;
};

/// Decides who is answered. It makes a random token, which every path must start with.
class Guard {
public:
  explicit Guard(Address listening);

  /// The address to open.
  std::string url(int port) const;
  std::optional<Response> refusal(const Request& request) const;
  /// What follows the token, in the path of a request that was not refused.
  std::string_view resource(const Request& request) const;

private:
  bool isOwnHost(const std::string& header) const;

  Address listening_;
  std::string machine_;
  std::string prefix_;  ///< "/TOKEN/".
};

}  // namespace ispd::tune
