#include "daemon/doctor/finding.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <thread>

#include "daemon/base/clock.h"
#include "isp/base/error.h"
#include "isp/base/unique_fd.h"

namespace ispd::doctor {
namespace {

/// A child's exit status is this plus its verdict. Libraries that give up exit with other ones.
constexpr int kFirstVerdictStatus = 100;

/// A file in memory that a child writes, with no reader to wait for.
class Transcript {
public:
  Transcript() : file_(memfd_create("doctor", MFD_CLOEXEC)) {
    if (!file_)
      throw Error("cannot make a file in memory: {}", std::strerror(errno));
  }

  int fd() const { return file_.get(); }

  std::string text() const {
    std::string text(std::max<off_t>(lseek(fd(), 0, SEEK_END), 0), '\0');
    text.resize(std::max<ssize_t>(pread(fd(), text.data(), text.size(), 0), 0));
    return text;
  }

private:
  UniqueFd file_;
};

Finding runAndCatch(const Check& check) {
  try {
    return check.run();
  } catch (const std::exception& error) {
    return {Finding::Verdict::Fails, error.what()};
  }
}

std::optional<int> exitStatusWithin(pid_t child, std::chrono::milliseconds time) {
  const Clock::time_point deadline = Clock::now() + time;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    if (Clock::now() > deadline)
      return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return status;
}

}  // namespace

Finding isolate(const Check& check) {
  const Transcript result;
  const Transcript printed;
  const Transcript logged;
  std::fflush(nullptr);
  // Where whoever started us ignores it, children leave no status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0)
    throw Error("cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(printed.fd(), STDOUT_FILENO);
    dup2(logged.fd(), STDERR_FILENO);
    const Finding finding = runAndCatch(check);
    dprintf(result.fd(), "%s", finding.text.c_str());
    // At exit(), libcamera's tracing library would cancel threads that only the parent has, and may crash.
    std::fflush(nullptr);
    std::quick_exit(kFirstVerdictStatus + static_cast<int>(finding.verdict));
  }

  const std::optional<int> status = exitStatusWithin(child, check.patience);
  const auto died = [&](const std::string& how) -> Finding {
    return {Finding::Verdict::Fails, fmt::format("{}; {}", how, check.cureIfItDies), printed.text(),
            logged.text()};
  };
  if (!status) {
    kill(child, SIGKILL);
    // One that is stuck in a driver does not even die.
    exitStatusWithin(child, std::chrono::seconds(2));
    return died(fmt::format("no answer in {:g} s", std::chrono::duration<double>(check.patience).count()));
  }
  if (WIFSIGNALED(*status))
    return died(fmt::format("it crashed ({})", strsignal(WTERMSIG(*status))));
  const int verdict = WEXITSTATUS(*status) - kFirstVerdictStatus;
  if (verdict < 0 || verdict > static_cast<int>(Finding::Verdict::Skipped))
    return died(fmt::format("a library ended it with status {}", WEXITSTATUS(*status)));
  return {static_cast<Finding::Verdict>(verdict), result.text(), printed.text(), logged.text()};
}

}  // namespace ispd::doctor
