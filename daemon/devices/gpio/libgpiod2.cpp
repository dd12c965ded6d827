#include <gpiod.h>

#include <new>

#include "daemon/devices/gpio/gpio_line.h"

namespace ispd {
namespace {

template <typename T>
using GpiodHandle = std::unique_ptr<T, void (*)(T*)>;

gpiod_line_value lineValue(bool active) {
  return active ? GPIOD_LINE_VALUE_ACTIVE : GPIOD_LINE_VALUE_INACTIVE;
}

class Libgpiod2Line final : public GpioLine {
public:
  Libgpiod2Line(const GpioAddress& address, bool activeLow, bool active) : address_(address) {
    const GpiodHandle<gpiod_chip> chip(gpiod_chip_open(address.chip.c_str()), gpiod_chip_close);
    if (!chip)
      address.fail("open the chip");
    if (address.offset)
      offset_ = *address.offset;
    else if (const int found = gpiod_chip_get_line_offset_from_name(chip.get(), address.name.c_str());
             found >= 0)
      offset_ = found;
    else
      address.fail("find the line");

    const GpiodHandle<gpiod_line_settings> settings(gpiod_line_settings_new(), gpiod_line_settings_free);
    const GpiodHandle<gpiod_line_config> lines(gpiod_line_config_new(), gpiod_line_config_free);
    const GpiodHandle<gpiod_request_config> config(gpiod_request_config_new(), gpiod_request_config_free);
    if (!settings || !lines || !config)
      throw std::bad_alloc();
    gpiod_line_settings_set_direction(settings.get(), GPIOD_LINE_DIRECTION_OUTPUT);
    gpiod_line_settings_set_active_low(settings.get(), activeLow);
    gpiod_line_settings_set_output_value(settings.get(), lineValue(active));
    gpiod_request_config_set_consumer(config.get(), "ispd");
    if (gpiod_line_config_add_line_settings(lines.get(), &offset_, 1, settings.get()) == 0)
      request_.reset(gpiod_chip_request_lines(chip.get(), config.get(), lines.get()));
    if (!request_)
      address.fail("take the line");
  }

  void set(bool active) override {
    if (gpiod_line_request_set_value(request_.get(), offset_, lineValue(active)) < 0)
      address_.fail("set the line");
  }

private:
  GpioAddress address_;
  unsigned offset_ = 0;
  GpiodHandle<gpiod_line_request> request_{nullptr, gpiod_line_request_release};
};

}  // namespace

std::unique_ptr<GpioLine> requestGpioLine(const GpioAddress& address, bool activeLow, bool active) {
  return std::make_unique<Libgpiod2Line>(address, activeLow, active);
}

}  // namespace ispd
