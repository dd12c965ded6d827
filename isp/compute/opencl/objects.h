#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <utility>

#include "isp/base/error.h"
#include "isp/compute/device.h"
#include "isp/compute/opencl/importer.h"

/// What the OpenCL device and its queues share.
namespace ispd::compute::opencl {

inline void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS)
    return;
  const bool exhausted = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                         status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
  throw Error("OpenCL could not {}: error {}{}", action, status, exhausted ? " (out of resources)" : "");
}

/// Constructs one of the bindings' objects, whose last argument takes the status.
template <typename Object, typename... Args>
Object create(const char* action, Args&&... args) {
  cl_int status = CL_SUCCESS;
  Object object(std::forward<Args>(args)..., &status);
  check(status, action);
  return object;
}

struct ClBuffer final : Buffer {
  cl::Buffer memory;
  size_t size = 0;
  ClImporter::Imported imported;
};

struct ClKernel final : Kernel {
  cl::Kernel kernel;
};

}  // namespace ispd::compute::opencl
