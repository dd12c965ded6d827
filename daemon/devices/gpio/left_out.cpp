#include "daemon/devices/gpio/gpio_line.h"
#include "isp/base/error.h"

namespace ispd {

std::unique_ptr<GpioLine> requestGpioLine(const GpioAddress& /*address*/, bool /*activeLow*/,
                                          bool /*active*/) {
  throw Error("this ispd was built without GPIO; install libgpiod-dev, and build with -DISPD_GPIO=ON");
}

}  // namespace ispd
