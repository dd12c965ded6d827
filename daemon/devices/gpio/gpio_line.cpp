#include "daemon/devices/gpio/gpio_line.h"

#include <cerrno>
#include <charconv>
#include <cstring>

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {

GpioAddress GpioAddress::parse(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty())
    throw InputError("'{}' is not a chip and a line, such as gpiochip0:17; gpioinfo lists them", text);
  GpioAddress address{parts[0].find('/') == std::string::npos ? "/dev/" + parts[0] : parts[0], parts[1]};
  const char* end = address.name.data() + address.name.size();
  if (unsigned number = 0;
      std::from_chars(address.name.data(), end, number) == std::from_chars_result{end, {}})
    address.offset = number;
  return address;
}

void GpioAddress::fail(std::string_view action) const {
  const int reason = errno;
  const char* cure = "";
  if (reason == EACCES)
    cure = "; ispd needs the chip's group, which ispd-gpio.conf gives to its unit";
  else if (reason == EBUSY)
    cure = "; gpioinfo shows who has it";
  else if (reason == ENOENT || reason == EINVAL)
    cure = "; gpioinfo lists the chips and their lines";
  throw Error("{}:{}: cannot {}: {}{}", chip, name, action, std::strerror(reason), cure);
}

}  // namespace ispd
