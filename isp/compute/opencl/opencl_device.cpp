#include "isp/compute/opencl/opencl_device.h"

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "isp/base/error.h"
#include "isp/base/log.h"
#include "isp/base/text.h"
#include "isp/compute/opencl/importer.h"
#include "isp/compute/opencl/pocl_setup.h"
#include "isp/compute/opencl/signal_keeper.h"

namespace ispd::compute {
namespace {

constexpr const char* kBuildOptions =
    "-cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero -cl-no-signed-zeros -w";

void check(cl_int status, const char* action) {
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

struct ClBuffer final : Buffer {
  cl::Buffer memory;
  size_t size = 0;
  ClImporter::Imported imported;
};

struct ClKernel final : Kernel {
  cl::Kernel kernel;
};

struct ClEvent final : Event {
  explicit ClEvent(bool spinning) : driverSpins(spinning) {}

  void wait() override {
    if (!event())
      return;
    // The naps grow with the wait, which they thus lengthen by an eighth at most.
    constexpr std::chrono::nanoseconds kShortestNap{20'000};
    const auto start = std::chrono::steady_clock::now();
    while (driverSpins && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE)
      std::this_thread::sleep_for(std::max(kShortestNap, (std::chrono::steady_clock::now() - start) / 8));
    check(event.wait(), "finish a frame");
  }

  /// NVIDIA's has no way to sleep until an event: it spins in clWaitForEvents, and calls back up to 20 ms
  /// late.
  bool driverSpins;
  cl::Event event;
};

struct ClTimer final : Timer {
  double milliseconds() override {
    // No launch is this short. A runtime with no clock gives its events made-up times that only keep their
    // order.
    constexpr cl_ulong kShortestNs = 100;
    const cl_ulong ns = last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                        first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    return ns < kShortestNs ? 0 : 1e-6 * static_cast<double>(ns);
  }
  cl::Event first;
  cl::Event last;
};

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

class ClQueue final : public Queue {
public:
  explicit ClQueue(cl::CommandQueue queue) : queue_(std::move(queue)) {}
  ~ClQueue() override { queue_.finish(); }

  void upload(std::span<const uint8_t> from, Buffer& to) override {
    check(queue_.enqueueWriteBuffer(memoryOf(to), CL_FALSE, 0, from.size(), from.data()), "upload");
  }

  void download(const Buffer& from, std::span<uint8_t> to) override {
    check(queue_.enqueueReadBuffer(memoryOf(from), CL_FALSE, 0, to.size(), to.data()), "download");
  }

  void clear(Buffer& buffer) override {
    check(queue_.enqueueFillBuffer(memoryOf(buffer), cl_uint{0}, 0, static_cast<ClBuffer&>(buffer).size),
          "clear a buffer");
  }

  void move(Buffer& buffer, size_t from, size_t to, size_t bytes) override {
    check(queue_.enqueueCopyBuffer(memoryOf(buffer), memoryOf(buffer), from, to, bytes), "copy");
  }

  void acquire(Buffer& buffer) override { handOver(buffer, static_cast<ClBuffer&>(buffer).imported.acquire); }
  void release(Buffer& buffer) override { handOver(buffer, static_cast<ClBuffer&>(buffer).imported.release); }

  void launch(std::span<const Launch> launches, Timer* timer) override {
    auto* clock = static_cast<ClTimer*>(timer);
    for (const Launch& each : launches) {
      const bool first = &each == &launches.front();
      const bool timed = clock && (first || &each == &launches.back());
      enqueue(each, timed ? &clock->last : nullptr);
      if (timed && first)
        clock->first = clock->last;
    }
  }

  void signal(Event& event) override {
    check(queue_.enqueueMarkerWithWaitList(nullptr, &static_cast<ClEvent&>(event).event), "set a marker");
    check(queue_.flush(), "start its work");
  }

  void waitFor(Event& event) override {
    check(clEnqueueBarrierWithWaitList(queue_(), 1, &static_cast<ClEvent&>(event).event(), nullptr),
          "order its queues");
  }

  void finish() override { check(queue_.finish(), "finish its work"); }

private:
  static const cl::Buffer& memoryOf(const Buffer& buffer) {
    return static_cast<const ClBuffer&>(buffer).memory;
  }

  void handOver(const Buffer& buffer, ClImporter::Extensions::HandOver call) {
    if (call)
      check(call(queue_(), 1, &memoryOf(buffer)(), 0, nullptr, nullptr), "take turns with a dma-buf");
  }

  void enqueue(const Launch& launch, cl::Event* event) {
    cl::Kernel& native = static_cast<ClKernel*>(launch.kernel)->kernel;
    cl_uint index = 0;
    for (const Argument& argument : launch.arguments) {
      check(argument.buffer ? native.setArg(index, memoryOf(*argument.buffer))
                            : native.setArg(index, argument.value.size(), argument.value.data()),
            "set a kernel argument");
      ++index;
    }
    const size_t items = launch.groupItems;
    check(queue_.enqueueNDRangeKernel(native, cl::NullRange,
                                      cl::NDRange(items * launch.groups.width, launch.groups.height),
                                      cl::NDRange(items, 1), nullptr, event),
          "launch a kernel");
  }

  cl::CommandQueue queue_;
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

  std::unique_ptr<Queue> createQueue() override { return std::make_unique<ClQueue>(newQueue()); }
  std::unique_ptr<Event> createEvent() override {
    return std::make_unique<ClEvent>(info_.vendor == Vendor::Nvidia);
  }
  std::unique_ptr<Timer> createTimer() override { return std::make_unique<ClTimer>(); }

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
