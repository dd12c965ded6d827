#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace ispd::compute {

class Device;

enum class Backend { Auto, OpenCl, Cuda };

/// In order of preference. A software GPU, such as llvmpipe, takes a GPU's launches and runs them on the CPU.
enum class DeviceKind { IntegratedGpu, DiscreteGpu, Cpu, SoftwareGpu };

/// The makers whose GPUs have launch configurations of their own.
enum class Vendor { Other, Nvidia, Intel, Amd };

/// Whether kernels work in the host's memory. Auto is for all but discrete GPUs; Never pins none either.
enum class Sharing { Auto, Always, Never };

/// How a frame gets between the host's memory and the kernels, from the dearest way.
enum class MemoryPath {
  Copied,
  Pinned,  ///< It crosses a discrete GPU's bus, with no copy on the host.
  Mapped,  ///< Kernels work in its pages.
  DmaBuf   ///< The same, through the driver's own handle.
};

const char* nameOf(MemoryPath path);

struct DeviceInfo {
  Backend backend = Backend::OpenCl;
  DeviceKind kind = DeviceKind::Cpu;
  Vendor vendor = Vendor::Other;
  std::string name;
  std::string driver;
  size_t memoryBytes = 0;
  size_t localMemoryBytes = 0;
  int maxGroupItems = 0;
  /// Whether it works on two 16-bit floats at once.
  bool halfPrecision = false;
  int vectorFloats = 1;  ///< What one of its instructions works on.
  int index = 0;         ///< Among the devices of its back end.
  Sharing sharing = Sharing::Auto;

  /// "NVIDIA H100 (discrete GPU, CUDA)".
  std::string describe() const;
};

struct DeviceRequest {
  Backend backend = Backend::Auto;
  std::string name;  ///< Part of a device's name, in any letter case; empty for the best one.
  Sharing sharing = Sharing::Auto;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;    ///< Best first.
  std::vector<std::string> problems;  ///< Why a back end has no device, with the cure.
};

/// Sets the environment that runtimes need, which is not safe once there are threads. A program that lists
/// its devices before it starts any need not call it.
void prepareProcess();

DeviceList listDevices(Backend backend = Backend::Auto);

/// Opens the best device that matches, and logs which it is unless it was the last one too.
std::shared_ptr<Device> openDevice(const DeviceRequest& request);

}  // namespace ispd::compute
