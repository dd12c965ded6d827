#include <gpiod.h>

#include "daemon/devices/gpio/gpio_line.h"

namespace ispd {
namespace {

class Libgpiod1Line final : public GpioLine {
public:
  Libgpiod1Line(const GpioAddress& address, bool activeLow, bool active)
      : address_(address), chip_(gpiod_chip_open(address.chip.c_str()), gpiod_chip_close) {
    if (!chip_)
      address.fail("open the chip");
    line_ = address.offset ? gpiod_chip_get_line(chip_.get(), *address.offset)
                           : gpiod_chip_find_line(chip_.get(), address.name.c_str());
    if (!line_)
      address.fail("find the line");
    const int flags = activeLow ? GPIOD_LINE_REQUEST_FLAG_ACTIVE_LOW : 0;
    if (gpiod_line_request_output_flags(line_, "ispd", flags, active) < 0)
      address.fail("take the line");
  }

  void set(bool active) override {
    if (gpiod_line_set_value(line_, active) < 0)
      address_.fail("set the line");
  }

private:
  GpioAddress address_;
  std::unique_ptr<gpiod_chip, decltype(&gpiod_chip_close)> chip_;
  gpiod_line* line_ = nullptr;  ///< The chip owns it.
};

}  // namespace

std::unique_ptr<GpioLine> requestGpioLine(const GpioAddress& address, bool activeLow, bool active) {
  return std::make_unique<Libgpiod1Line>(address, activeLow, active);
}

}  // namespace ispd
