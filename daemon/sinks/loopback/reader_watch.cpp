#include "daemon/sinks/loopback/reader_watch.h"

#include <linux/videodev2.h>
#include <sys/epoll.h>
#include <sys/inotify.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>

#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;

/// The event that carries the number of readers: from 0.13, and in Ubuntu's build of 0.12.
constexpr uint32_t kReaderCountEvents[] = {0x10e00001, V4L2_EVENT_PRIVATE_START};

/// A program that only lists cameras has closed the node again by then.
constexpr auto kProbeTime = 250ms;
/// The longest pause between the calls of a reader that uses read().
constexpr auto kReadPause = 2s;
/// So that a close which inotify merged with our own cannot leave the camera on.
constexpr auto kRecheckTime = 5s;

void watch(const UniqueFd& epoll, int fd, uint32_t events) {
  epoll_event event{.events = events};
  if (!epoll || epoll_ctl(epoll.get(), EPOLL_CTL_ADD, fd, &event) != 0)
    throw Error("cannot watch for readers: {}", std::strerror(errno));
}

}  // namespace

ReaderWatch::ReaderWatch(const LoopbackNode& device)
    : device_(device), openers_(device), epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  // Before subscribing: the driver does not register a poller while an event is pending.
  watch(epoll_, device_.node().fd(), EPOLLPRI);
  driverReports_ = subscribe();

  const std::string& path = device_.node().path();
  inotify_.reset(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (!inotify_ ||
      inotify_add_watch(inotify_.get(), path.c_str(), driverReports_ ? IN_ACCESS : IN_OPEN | IN_CLOSE) < 0)
    throw Error("{}: cannot watch for readers: {}; raise the limits in /proc/sys/fs/inotify", path,
                std::strerror(errno));
  watch(epoll_, inotify_.get(), EPOLLIN);

  if (driverReports_)
    takeDriverEvents();
  else
    checkOpeners();
}

void ReaderWatch::update() {
  const Clock::time_point now = Clock::now();
  const bool touched = takeFileEvents() > 0;
  if (driverReports_) {
    takeDriverEvents();
    if (touched)
      readingUntil_ = now + kReadPause;
    return;
  }
  if (touched)
    nextCheck_ = std::min(nextCheck_, now + kProbeTime);
  if (now >= nextCheck_)
    checkOpeners();
}

bool ReaderWatch::hasReader() const {
  return hasReader_ || Clock::now() < readingUntil_;
}

bool ReaderWatch::subscribe() const {
  return std::ranges::any_of(kReaderCountEvents, [&](uint32_t type) {
    v4l2_event_subscription subscription{.type = type, .flags = V4L2_EVENT_SUB_FL_SEND_INITIAL};
    return device_.node().tryControl(VIDIOC_SUBSCRIBE_EVENT, &subscription) == 0;
  });
}

void ReaderWatch::takeDriverEvents() {
  for (v4l2_event event{}; device_.node().tryControl(VIDIOC_DQEVENT, &event) == 0;) {
    int32_t readers = 0;
    std::memcpy(&readers, event.u.data, sizeof readers);
    hasReader_ = readers > 0;
  }
}

int ReaderWatch::takeFileEvents() const {
  int count = 0;
  // Events about a file carry no name, so they are all of one size.
  for (char event[sizeof(inotify_event)]; read(inotify_.get(), event, sizeof event) > 0;)
    ++count;
  return count;
}

void ReaderWatch::checkOpeners() {
  std::optional<bool> isOpen = openers_.byModuleUse();
  int ownEvents = 0;
  if (!isOpen) {
    isOpen = openers_.byTakingEveryPlace();
    // inotify merges our opens into one event, and our closes into another.
    ownEvents = 2;
  }
  if (!isOpen && !hasReader_)
    log::warning("{}: cannot count its readers, so the camera stays on; v4l2loopback 0.13 reports them",
                 device_.node().path());
  hasReader_ = isOpen.value_or(true);

  if (takeFileEvents() > ownEvents)
    nextCheck_ = Clock::now() + kProbeTime;
  else
    nextCheck_ = hasReader_ ? Clock::now() + kRecheckTime : Clock::time_point::max();
}

}  // namespace ispd
