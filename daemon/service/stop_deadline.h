#pragma once

#include <functional>
#include <mutex>
#include <thread>

namespace ispd {

/// Ends the process if it is still there a good second after a stop signal: a compiler cannot be interrupted,
/// and a driver may hang.
class StopDeadline {
public:
  StopDeadline();

  /// What must be done before such an exit, from another thread. If it throws, the status is 1.
  class Duty {
  public:
    Duty(StopDeadline& deadline, std::function<void()> action);
    Duty(const Duty&) = delete;
    Duty& operator=(const Duty&) = delete;
    ~Duty();

  private:
    StopDeadline& deadline_;
    int exceptionsBefore_ = std::uncaught_exceptions();
  };

private:
  void watch(const std::stop_token& cancel);

  std::mutex mutex_;
  std::function<void()> duty_;
  std::jthread thread_;
};

}  // namespace ispd
