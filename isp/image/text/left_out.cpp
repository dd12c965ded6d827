#include "isp/base/error.h"
#include "isp/image/text/lettering.h"

namespace ispd {

int drawText(const std::string& /*text*/, const Lettering& /*lettering*/, Size /*size*/,
             std::span<uint8_t> /*coverage*/) {
  throw InputError("this ispd was built without Pango, so it cannot draw text");
}

}  // namespace ispd
