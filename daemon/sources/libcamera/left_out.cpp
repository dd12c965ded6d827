#include "daemon/sources/libcamera/cameras.h"
#include "daemon/sources/libcamera/capture.h"
#include "isp/base/error.h"

namespace ispd {

std::vector<LibcameraCamera> libcameraCameras() {
  return {};
}

std::unique_ptr<LibcameraCapture> openLibcameraCapture(const LibcameraRequest& /*request*/) {
  throw InputError(
      "this build has no libcamera source; install libcamera and build with -DISPD_LIBCAMERA=ON");
}

}  // namespace ispd
