#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

/// Messages for people, on standard error.
namespace ispd::log {

enum class Level { Debug, Info, Warning, Error };

void setLevel(Level lowestShown);
void write(Level level, std::string_view message);
/// Passes over a message that it has written before.
void writeOnce(Level level, std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Warning, fmt::format(format, std::forward<Args>(args)...));
}

/// For what would otherwise be said each time that a camera is opened.
template <typename... Args>
void warnOnce(fmt::format_string<Args...> format, Args&&... args) {
  writeOnce(Level::Warning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ispd::log
