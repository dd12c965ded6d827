#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace ispd::cli {

/// One line on standard error, rewritten in place. It shows only on a terminal, and only once a run is long.
class Progress {
public:
  Progress(std::optional<uint64_t> totalFrames, bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void advance();
  void clear();

private:
  using Clock = std::chrono::steady_clock;

  std::optional<uint64_t> total_;
  bool enabled_;
  bool shown_ = false;
  uint64_t frames_ = 0;
  Clock::time_point firstFrame_;
  Clock::time_point nextUpdate_;
};

}  // namespace ispd::cli
