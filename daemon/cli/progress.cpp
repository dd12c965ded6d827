#include "daemon/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <utility>

namespace ispd::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kQuietStart = 1s;
constexpr auto kUpdatePeriod = 200ms;
constexpr const char* kEraseToEnd = "\033[K";

}  // namespace

Progress::Progress(std::optional<uint64_t> totalFrames, bool wanted)
    : total_(totalFrames), enabled_(wanted && isatty(STDERR_FILENO)) {}

void Progress::advance() {
  const Clock::time_point now = Clock::now();
  // The first frame's time includes compiling, so the rate is measured from its end.
  if (frames_++ == 0) {
    firstFrame_ = now;
    nextUpdate_ = now + kQuietStart;
  }
  if (!enabled_ || now < nextUpdate_)
    return;
  nextUpdate_ = now + kUpdatePeriod;

  const double fps = double(frames_ - 1) / std::chrono::duration<double>(now - firstFrame_).count();
  std::string line = fmt::format("frame {}, {:.1f} fps", frames_, fps);
  if (total_ && frames_ <= *total_) {
    const long seconds = std::lround(double(*total_ - frames_) / fps);
    line = fmt::format("frame {} of {}, {:.1f} fps, {}:{:02} left", frames_, *total_, fps, seconds / 60,
                       seconds % 60);
  }
  // With the cursor back at the start, a warning overwrites the line instead of trailing it.
  std::fprintf(stderr, "%s%s\r", line.c_str(), kEraseToEnd);
  shown_ = true;
}

void Progress::clear() {
  if (std::exchange(shown_, false))
    std::fputs(kEraseToEnd, stderr);
}

}  // namespace ispd::cli
