#include "daemon/control/server.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "daemon/control/session.h"
#include "isp/base/error.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;

void removeStaleSocket(const std::string& path) {
  struct stat facts {};
  if (lstat(path.c_str(), &facts) != 0)
    return;
  if (!S_ISSOCK(facts.st_mode))
    throw InputError("{} exists and is not a socket; give --socket another path", path);
  if (connectTo(path) || errno != ECONNREFUSED)
    throw Error("{} is in use, as by another ispd; stop that, or give --socket another path", path);
  unlink(path.c_str());
}

/// Signals must interrupt the service's waits, not ours. Threads inherit this.
void blockSignals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

}  // namespace

struct ControlServer::Client {
  explicit Client(UniqueFd socket) : channel(std::move(socket)) {}
  ~Client() { channel.shutDown(); }

  Channel channel;
  std::atomic<bool> done = false;
  std::jthread thread;
};

ControlServer::Listener::Listener(std::string path) : path_(std::move(path)) {
  const sockaddr_un address = socketAddress(path_);
  removeStaleSocket(path_);
  socket_.reset(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  struct stat facts {};
  // No one can connect before listen(), so the mode that bind() gives does no harm.
  if (!socket_ || bind(fd(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      chmod(path_.c_str(), S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP) != 0 || listen(fd(), SOMAXCONN) != 0 ||
      lstat(path_.c_str(), &facts) != 0)
    throw Error("cannot listen on {}: {}; give --socket another path", path_, std::strerror(errno));
  inode_ = facts.st_ino;
}

ControlServer::Listener::~Listener() {
  // The name may be another's by now.
  if (struct stat facts{}; lstat(path_.c_str(), &facts) == 0 && facts.st_ino == inode_)
    unlink(path_.c_str());
}

ControlServer::ControlServer(std::string path, Remote& remote, ControlLimits limits)
    : remote_(remote),
      limits_(limits),
      listener_(std::move(path)),
      thread_([this](const std::stop_token& stop) { acceptClients(stop); }) {}

ControlServer::~ControlServer() {
  thread_.request_stop();
  wakeup_.ring();
}

void ControlServer::acceptClients(const std::stop_token& stop) {
  blockSignals();
  std::list<Client> clients;
  while (!stop.stop_requested()) {
    UniqueFd socket(accept4(listener_.fd(), nullptr, nullptr, SOCK_CLOEXEC));
    const bool noneWaits = !socket && errno == EAGAIN;
    clients.remove_if([](const Client& client) { return client.done.load(); });
    if (socket)
      admit(std::move(socket), clients);
    else if (noneWaits)
      wakeup_.waitUntil(Clock::now() + 1h, listener_.fd());
    else  // Out of descriptors, say, and the listener stays readable.
      wakeup_.waitUntil(Clock::now() + 100ms);
  }
  // All at once, so that their waits overlap.
  for (const Client& client : clients)
    client.channel.shutDown();
}

void ControlServer::admit(UniqueFd socket, std::list<Client>& clients) {
  if (clients.size() >= limits_.clients) {
    Channel channel(std::move(socket));
    turnAway(channel, Error("ispd has too many clients; try again later"));
    return;
  }
  Client& client = clients.emplace_back(std::move(socket));
  try {
    client.thread = std::jthread([this, &client] {
      serveClient(client.channel, remote_, limits_);
      client.done = true;
      wakeup_.ring();
    });
  } catch (const std::system_error& error) {
    turnAway(client.channel, error);
    clients.pop_back();
  }
}

}  // namespace ispd
