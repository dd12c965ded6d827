#include "isp/pipeline/kernel_files.h"

#include <map>

#include "isp/base/error.h"

namespace ispd {

std::string_view kernelFile(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kFiles{
#include "kernel_files.inc"
  };
  const auto found = kFiles.find(name);
  if (found == kFiles.end())
    throw Error("there is no cl_kernels/{}", name);
  return found->second;
}

}  // namespace ispd
