#include "isp/compute/opencl/opencl_device.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include "isp/base/error.h"
#include "isp/base/log.h"
#include "isp/base/text.h"
#include "isp/compute/opencl/opencl_queue.h"
#include "isp/compute/opencl/pocl_setup.h"
#include "isp/compute/opencl/signal_keeper.h"

namespace ispd::compute {
namespace {

using namespace opencl;

constexpr const char* kBuildOptions =
    "-cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero -cl-no-signed-zeros -w";

Vendor vendorOf(const cl::Device& device) {
  switch (device.getInfo<CL_DEVICE_VENDOR_ID>()) {
  case 0x10de:
    return Vendor::Nvidia;
  case 0x8086:
    return Vendor::Intel;
  case 0x1002:
    return Vendor::Amd;
  default:
    return Vendor::Other;
  }
}

std::string platformOf(const cl::Device& device) {
  return cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
}

/// A buffer that stays mapped, which is how OpenCL hands out pinned memory.
class ClHostBuffer final : public HostBuffer {
public:
  ClHostBuffer(const cl::Context& context, cl::CommandQueue queue, size_t size)
      : queue_(std::move(queue)),
        memory_(create<cl::Buffer>("take host memory", context, cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, size,
                                   nullptr)) {
    cl_int status = CL_SUCCESS;
    void* mapped = queue_.enqueueMapBuffer(memory_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, nullptr,
                                           nullptr, &status);
    check(status, "map host memory");
    bytes_ = {static_cast<uint8_t*>(mapped), size};
  }
  ~ClHostBuffer() override {
    queue_.enqueueUnmapMemObject(memory_, bytes_.data());
    queue_.finish();
  }

  std::span<uint8_t> bytes() override { return bytes_; }

private:
  cl::CommandQueue queue_;
  cl::Buffer memory_;
  std::span<uint8_t> bytes_;
};

class ClDevice final : public Device {
public:
  ClDevice(DeviceInfo info, const cl::Device& device)
      : info_(std::move(info)),
        device_(device),
        options_(fmt::format("{}{}", kBuildOptions, platformOf(device) == "rusticl" ? " -DRUSTICL" : "")),
        context_(create<cl::Context>("open the device", device, nullptr, nullptr, nullptr)),
        mappingQueue_(newQueue()),
        importer_(context_(), ClImporter::Extensions::of(device_())) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Buffer> createBuffer(size_t bytes) override {
    auto buffer = std::make_unique<ClBuffer>();
    buffer->size = roundUp(bytes, sizeof(cl_uint));
    buffer->memory = create<cl::Buffer>("take device memory", context_, cl_mem_flags{CL_MEM_READ_WRITE},
                                        buffer->size, nullptr);
    return buffer;
  }

  std::unique_ptr<HostBuffer> createHostBuffer(size_t bytes) override {
    return std::make_unique<ClHostBuffer>(context_, mappingQueue_, bytes);
  }

  std::unique_ptr<Buffer> importPages(std::span<uint8_t> pages) override {
    return adopt(importer_.pages(pages), pages.size());
  }

  std::unique_ptr<Buffer> importDmaBuf(int fd, size_t bytes) override {
    return adopt(importer_.dmaBuf(fd, bytes), bytes);
  }

  std::unique_ptr<Queue> createQueue() override { return makeQueue(newQueue()); }
  std::unique_ptr<Event> createEvent() override { return makeEvent(info_.vendor == Vendor::Nvidia); }
  std::unique_ptr<Timer> createTimer() override { return makeTimer(); }

  std::string buildOptions() const override {
    // PoCL adds these by itself.
    const char* extra = std::getenv("POCL_EXTRA_BUILD_FLAGS");
    return fmt::format("{} {}", options_, extra ? extra : "");
  }

  Compiled compile(const std::string& source, const std::string& entry) override {
    if (isPocl())
      requirePoclRoom();
    const auto program = create<cl::Program>("read a kernel", context_, source, false);
    Compiled compiled{build(program, entry), {}};
    if (auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(); !binaries.empty())
      compiled.binary = std::move(binaries.front());
    if (isPocl())
      requirePoclRoomFor(compiled.binary);
    return compiled;
  }

  /// PoCL keeps some memory for each program that a context has ever loaded, so none is loaded twice.
  std::unique_ptr<Kernel> load(const Binary& binary, const std::string& entry) override {
    constexpr size_t kMostKept = 64;
    const std::lock_guard lock(loading_);
    if (const auto known = loaded_.find(binary); known != loaded_.end())
      return kernelOf(known->second, entry);
    if (isPocl())
      requirePoclRoomFor(binary);
    const auto program = create<cl::Program>("load a kernel", context_, std::vector{device_},
                                             cl::Program::Binaries{binary}, nullptr);
    std::unique_ptr<Kernel> kernel = build(program, entry);
    if (loaded_.size() == kMostKept)
      loaded_.clear();
    loaded_.emplace(binary, program);
    return kernel;
  }

private:
  static std::unique_ptr<Buffer> adopt(const ClImporter::Imported& imported, size_t bytes) {
    if (!imported.memory)
      return nullptr;
    auto buffer = std::make_unique<ClBuffer>();
    buffer->memory = imported.memory;
    buffer->size = bytes;
    buffer->imported = imported;
    return buffer;
  }

  bool isPocl() const { return platformOf(device_) == "Portable Computing Language"; }

  cl::CommandQueue newQueue() const {
    return create<cl::CommandQueue>("create a queue", context_, device_,
                                    cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  }

  std::unique_ptr<Kernel> build(const cl::Program& program, const std::string& entry) const {
    if (program.build({device_}, options_.c_str()) != CL_SUCCESS) {
      const std::string said = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
      for (const std::string& line : split(said, '\n'))
        log::write(log::Level::Debug, line);
      throw Error("kernel '{}' does not build on {}: {}", entry, info_.name, said);
    }
    return kernelOf(program, entry);
  }

  std::unique_ptr<Kernel> kernelOf(const cl::Program& program, const std::string& entry) const {
    auto kernel = std::make_unique<ClKernel>();
    kernel->kernel = create<cl::Kernel>("find a kernel", program, entry.c_str());
    kernel->localMemoryBytes = kernel->kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_);
    size_t items = 0;
    check(kernel->kernel.getWorkGroupInfo(device_, CL_KERNEL_WORK_GROUP_SIZE, &items), "query a kernel");
    // NVIDIA's compiler fits a kernel's registers to its required size, while the query may say 256 for any.
    if (info_.vendor != Vendor::Nvidia)
      kernel->maxGroupItems = static_cast<int>(items);
    return kernel;
  }

  DeviceInfo info_;
  cl::Device device_;
  std::string options_;
  cl::Context context_;
  cl::CommandQueue mappingQueue_;
  ClImporter importer_;
  std::mutex loading_;
  std::map<Binary, cl::Program> loaded_;
};

std::vector<cl::Device> nativeDevices() {
  const SignalKeeper signals;
  setUpPocl();
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> usable;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      const std::string language = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
      if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() && language >= "OpenCL C 1.2")
        usable.push_back(device);
    }
  }
  return usable;
}

int vectorFloatsOf(const cl::Device& device) {
  // PoCL gives the host's width even when it is told to compile for another CPU.
  if (std::getenv("POCL_LLVM_CPU_NAME"))
    return 1;
  return static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>());
}

/// Work-groups have one dimension.
int maxGroupItemsOf(const cl::Device& device) {
  return static_cast<int>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                   device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)));
}

bool hasHalfPrecision(const cl::Device& device) {
  // NVIDIA's runtime leaves the extension out, but takes the instructions as PTX.
  if (vendorOf(device) == Vendor::Nvidia) {
    cl_uint major = 0;
    device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major);
    return major >= 7;
  }
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp16") != std::string::npos;
}

DeviceKind kindOf(const cl::Device& device) {
  // It says that it is a CPU or a GPU, as RUSTICL_DEVICE_TYPE tells it to.
  if (device.getInfo<CL_DEVICE_NAME>().find("llvmpipe") != std::string::npos)
    return DeviceKind::SoftwareGpu;
  if (!(device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU))
    return DeviceKind::Cpu;
  return device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() ? DeviceKind::IntegratedGpu
                                                         : DeviceKind::DiscreteGpu;
}

}  // namespace

std::vector<DeviceInfo> listOpenClDevices() {
  std::vector<DeviceInfo> list;
  for (const cl::Device& device : nativeDevices()) {
    list.push_back({.backend = Backend::OpenCl,
                    .kind = kindOf(device),
                    .vendor = vendorOf(device),
                    .name = std::string(trim(device.getInfo<CL_DEVICE_NAME>())),
                    .driver = device.getInfo<CL_DRIVER_VERSION>(),
                    .memoryBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                    .localMemoryBytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
                    .maxGroupItems = maxGroupItemsOf(device),
                    .halfPrecision = hasHalfPrecision(device),
                    .vectorFloats = vectorFloatsOf(device),
                    .index = static_cast<int>(list.size())});
  }
  if (list.empty()) {
    requirePoclRoom();
    throw Error("OpenCL: no device; install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU");
  }
  return list;
}

std::shared_ptr<Device> openOpenClDevice(const DeviceInfo& info) {
  const std::vector<cl::Device> devices = nativeDevices();
  if (info.index >= std::ssize(devices))
    throw Error("OpenCL: {} has gone", info.name);
  return std::make_shared<ClDevice>(info, devices[info.index]);
}

}  // namespace ispd::compute
