#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <string>

/// What the two ends of the control socket share. docs/control.md has the messages.
namespace ispd {

/// In the order of View.
constexpr std::array<const char*, 4> kViewNames{"raw", "after", "before", "motion"};

/// Names from devices and files need not be UTF-8.
inline std::string toLine(const nlohmann::json& message) {
  return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace ispd
