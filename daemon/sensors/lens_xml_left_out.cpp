#include "daemon/sensors/lens_syntax.h"
#include "isp/base/error.h"

namespace ispd {

config::Element parseOpenCvXml(std::string_view /*bytes*/, const std::string& name) {
  throw InputError(
      "{}: this ispd was built without XML; have OpenCV write .yaml, or build with libexpat1-dev", name);
}

}  // namespace ispd
