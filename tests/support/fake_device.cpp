#include "tests/support/fake_device.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <fstream>
#include <set>

namespace ispd::test {
namespace {

std::set<FakeDevice*>& fakes() {
  static std::set<FakeDevice*> all;
  return all;
}

}  // namespace

FakeDevice::FakeDevice() : path_(folder_ / "node") {
  std::ofstream(path_).close();
  fakes().insert(this);
}

FakeDevice::~FakeDevice() {
  fakes().erase(this);
}

}  // namespace ispd::test

extern "C" int ioctl(int fd, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);

  for (ispd::test::FakeDevice* fake : ispd::test::fakes()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(fake->path(), "/proc/self/fd/" + std::to_string(fd), ignored)) {
      errno = fake->control(request, argument);
      return errno == 0 ? 0 : -1;
    }
  }
  return static_cast<int>(syscall(SYS_ioctl, fd, request, argument));
}
