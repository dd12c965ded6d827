#pragma once

#include <array>
#include <csignal>

namespace ispd::compute {

/// Drivers built on LLVM take over the process's signals as they start, and then swallow some, such as the
/// SIGABRT of systemd's watchdog. This takes back those that come from outside.
class SignalKeeper {
public:
  SignalKeeper() {
    for (size_t i = 0; i < kSignals.size(); ++i)
      sigaction(kSignals[i], nullptr, &actions_[i]);
  }
  SignalKeeper(const SignalKeeper&) = delete;
  SignalKeeper& operator=(const SignalKeeper&) = delete;
  ~SignalKeeper() {
    for (size_t i = 0; i < kSignals.size(); ++i)
      sigaction(kSignals[i], &actions_[i], nullptr);
  }

private:
  static constexpr std::array kSignals{SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGPIPE,
                                       SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
  std::array<struct sigaction, kSignals.size()> actions_{};
};

}  // namespace ispd::compute
