#include "isp/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

namespace ispd::log {
namespace {

struct Style {
  spdlog::level::level_enum level;
  std::string_view prefix;
};

const Style& styleOf(Level level) {
  static constexpr std::array<Style, 4> kStyles{{{spdlog::level::debug, "debug: "},
                                                 {spdlog::level::info, ""},
                                                 {spdlog::level::warn, "warning: "},
                                                 {spdlog::level::err, "error: "}}};
  return kStyles.at(static_cast<size_t>(level));
}

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("ispd", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  return instance;
}

}  // namespace

void setLevel(Level lowestShown) {
  logger().set_level(styleOf(lowestShown).level);
}

void write(Level level, std::string_view message) {
  const Style& style = styleOf(level);
  logger().log(style.level, "ispd: {}{}", style.prefix, message);
}

}  // namespace ispd::log
