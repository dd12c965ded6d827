// A GPIO chip for the real program and the real libgpiod, 1 or 2, as a library that is preloaded into them.
// It is the plain file ./gpiochip-test, whose lines are named GPIO0 to GPIO27, and of which GPIO4 is in use.
// Each level that is driven is appended to ./levels, as "17=1".

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/gpio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string_view>

namespace {

constexpr unsigned kLines = 28;
constexpr unsigned kBusyLine = 4;
constexpr std::string_view kSysfsNumber = "/sys/bus/gpio/devices/gpiochip-test/dev";

template <typename Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

class Chip {
public:
  /// Returns 0, or the errno.
  int control(int fd, unsigned request, void* argument) {
    const std::lock_guard lock(mutex_);
    switch (request) {
    case GPIO_GET_CHIPINFO_IOCTL:
      *static_cast<gpiochip_info*>(argument) = {"gpiochip-test", "test", kLines};
      return 0;
    case GPIO_GET_LINEINFO_IOCTL: {
      auto& info = *static_cast<gpioline_info*>(argument);
      std::snprintf(info.name, sizeof info.name, "GPIO%u", info.line_offset);
      return 0;
    }
    case GPIO_V2_GET_LINEINFO_IOCTL: {
      auto& info = *static_cast<gpio_v2_line_info*>(argument);
      std::snprintf(info.name, sizeof info.name, "GPIO%u", info.offset);
      return 0;
    }
    case GPIO_GET_LINEHANDLE_IOCTL: {
      auto& asked = *static_cast<gpiohandle_request*>(argument);
      return lend({asked.lineoffsets[0], (asked.flags & GPIOHANDLE_REQUEST_ACTIVE_LOW) != 0},
                  asked.flags & GPIOHANDLE_REQUEST_OUTPUT, asked.default_values[0], asked.fd);
    }
    case GPIO_V2_GET_LINE_IOCTL: {
      auto& asked = *static_cast<gpio_v2_line_request*>(argument);
      const gpio_v2_line_attribute& first = asked.config.attrs[0].attr;
      return lend({asked.offsets[0], (asked.config.flags & GPIO_V2_LINE_FLAG_ACTIVE_LOW) != 0},
                  asked.config.flags & GPIO_V2_LINE_FLAG_OUTPUT,
                  first.id == GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES && (first.values & 1), asked.fd);
    }
    case GPIOHANDLE_SET_LINE_VALUES_IOCTL:
      return drive(fd, static_cast<gpiohandle_data*>(argument)->values[0]);
    case GPIO_V2_LINE_SET_VALUES_IOCTL:
      return drive(fd, static_cast<gpio_v2_line_values*>(argument)->bits & 1);
    default:
      return EINVAL;
    }
  }

private:
  struct Line {
    unsigned offset;
    bool activeLow;
  };

  int lend(Line line, bool isOutput, bool active, int& fd) {
    if (line.offset >= kLines || !isOutput)
      return EINVAL;
    if (line.offset == kBusyLine)
      return EBUSY;
    fd = memfd_create("line", MFD_CLOEXEC);
    lines_[fd] = line;
    return drive(fd, active);
  }

  int drive(int fd, bool active) {
    const Line& line = lines_.at(fd);
    std::ofstream("levels", std::ios::app) << line.offset << '=' << (active != line.activeLow) << '\n';
    return 0;
  }

  std::mutex mutex_;
  std::map<int, Line> lines_;
};

// PoCL starts a linker, which needs no chip.
[[gnu::constructor]] void preloadOnlyHere() {
  unsetenv("LD_PRELOAD");
}

}  // namespace

// libgpiod checks that a chip is a character device, and then looks its number up in sysfs.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int stat(const char* path, struct stat* status) noexcept {
  const int result = fstatat(AT_FDCWD, path, status, 0);
  if (result == 0 && std::string_view(path).ends_with("gpiochip-test"))
    status->st_mode = S_IFCHR | 0660;
  return result;
}

int access(const char* path, int mode) noexcept {
  return path == kSysfsNumber ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}

int open(const char* path, int flags, ...) {
  if (path == kSysfsNumber) {
    const int fd = memfd_create("dev", MFD_CLOEXEC);
    return pwrite(fd, "0:0\n", 4, 0) == 4 ? fd : -1;
  }
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

char* realpath(const char* path, char* resolved) noexcept {
  if (std::string_view(path) == "/sys/dev/char/0:0/subsystem")
    return strdup("/sys/bus/gpio");
  // The oldest version of the symbol, which dlsym() may find, cannot allocate its result.
  char* room = resolved ? resolved : static_cast<char*>(std::malloc(PATH_MAX));
  char* result = original<char*(const char*, char*)>("realpath")(path, room);
  if (!result && !resolved)
    std::free(room);
  return result;
}

int ioctl(int fd, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (_IOC_TYPE(request) != _IOC_TYPE(GPIO_GET_CHIPINFO_IOCTL))
    return static_cast<int>(syscall(SYS_ioctl, fd, request, argument));
  static Chip chip;
  // As in the kernel, only 32 bits count. libgpiod 2 extends the sign.
  errno = chip.control(fd, static_cast<unsigned>(request), argument);
  return errno == 0 ? 0 : -1;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
