#include "daemon/files/dng_writer.h"

namespace ispd {

void writeDng(const std::string& path, const Glimpse& /*glimpse*/) {
  throw InputError(
      "cannot write {}: this build has no DNG support; install LibRaw and libtiff, and build with "
      "-DISPD_DNG=ON",
      path);
}

}  // namespace ispd
