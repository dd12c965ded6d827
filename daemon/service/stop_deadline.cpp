#include "daemon/service/stop_deadline.h"

#include <condition_variable>
#include <cstdio>
#include <cstdlib>

#include "daemon/service/signals.h"
#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;

/// Returns false if it was cut short.
bool sleepFor(std::chrono::milliseconds time, const std::stop_token& cancel) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, cancel, time, [&] { return cancel.stop_requested(); });
}

}  // namespace

StopDeadline::StopDeadline() : thread_(std::bind_front(&StopDeadline::watch, this)) {}

void StopDeadline::watch(const std::stop_token& cancel) {
  while (!stopRequested()) {
    if (!sleepFor(250ms, cancel))
      return;
  }
  if (!sleepFor(1000ms, cancel))
    return;
  const std::lock_guard lock(mutex_);
  try {
    if (duty_)
      duty_();
  } catch (const std::exception& error) {
    log::write(log::Level::Error, error.what());
    std::_Exit(1);
  }
  std::fflush(stdout);
  std::_Exit(0);
}

StopDeadline::Duty::Duty(StopDeadline& deadline, std::function<void()> action) : deadline_(deadline) {
  const std::lock_guard lock(deadline_.mutex_);
  deadline_.duty_ = std::move(action);
}

StopDeadline::Duty::~Duty() {
  const std::lock_guard lock(deadline_.mutex_);
  deadline_.duty_ = nullptr;
  // The failure on its way to main() may never get there.
  if (std::uncaught_exceptions() > exceptionsBefore_)
    deadline_.duty_ = [] { throw Error("stopped with an output unfinished"); };
}

}  // namespace ispd
