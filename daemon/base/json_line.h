#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "isp/base/error.h"

/// JSON on one line, as the control socket and recordings hold it.
namespace ispd {

/// Names from devices and files need not be UTF-8.
inline std::string toLine(const nlohmann::json& message) {
  return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// The message without the library's code for it, which comes first, in brackets.
inline std::string reasonOf(const nlohmann::json::exception& error) {
  const std::string message = error.what();
  return message.substr(message.find(' ') + 1);
}

/// Throws the library's exception for what is not JSON, and InputError for deep nesting or a great many
/// values, which would take much memory to parse and much stack to copy. The library's hook takes quadratic
/// time.
inline nlohmann::json fromLine(const std::string& line) {
  constexpr int kDeepest = 16;
  // Room for the shading tables of the largest tuning file that ispd takes.
  constexpr int kMostValues = 500'000;
  int depth = 0;
  int values = 0;
  bool inString = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '\\')
      ++i;
    else if (line[i] == '"')
      inString = !inString;
    else if (!inString && (line[i] == ']' || line[i] == '}'))
      --depth;
    else if (!inString && (line[i] == '[' || line[i] == '{') && ++depth > kDeepest)
      throw InputError("the JSON is nested too deeply; the limit is {} levels", kDeepest);
    if (!inString && (line[i] == ',' || line[i] == '[' || line[i] == '{') && ++values > kMostValues)
      throw InputError("the JSON holds too many values; the limit is {}", kMostValues);
  }
  return nlohmann::json::parse(line);
}

}  // namespace ispd
