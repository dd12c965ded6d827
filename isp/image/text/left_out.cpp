#include "isp/base/error.h"
#include "isp/image/text/lettering.h"

namespace ispd {

int drawText(const std::string& /*text*/, const Lettering& /*lettering*/, Size /*size*/,
             std::span<uint8_t> /*coverage*/) {
  throw InputError("this build cannot draw text; install Pango and build with -DISPD_PANGO=ON");
}

}  // namespace ispd
