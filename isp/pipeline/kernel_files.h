#pragma once

#include <string_view>

namespace ispd {

/// The text of a file under cl_kernels/, as embedded in the program.
std::string_view kernelFile(std::string_view name);

}  // namespace ispd
