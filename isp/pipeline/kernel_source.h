#pragma once

#include <string>
#include <vector>

#include "isp/pipeline/graph.h"

namespace ispd {

/// A kernel argument: a buffer of the graph, or else a value.
struct Binding {
  int buffer = -1;
  int age = 0;
  KernelValue value;
};

struct KernelSource {
  std::string text;  ///< Builds as OpenCL C and as CUDA.
  std::vector<Binding> bindings;
};

/// Puts a pass's kernel together with its formats and its pixel functions. The kernel finds:
///
///     PASS_ARGUMENTS       its first arguments
///     Pass, OPEN_PASS      a structure with each plane by name, and its initialiser
///     ON_LOAD, ON_STORE    the calls of the fused functions, which block.h makes
///     ON_STORE_LAST        the last of them in place of ON_STORE, if it is `affine`
KernelSource generateSource(const Pass& pass, const LaunchConfig& config);

}  // namespace ispd
