#include "isp/compute/cuda/cuda_device.h"

#include <algorithm>
#include <array>
#include <optional>

#include "isp/base/text.h"
#include "isp/compute/cuda/kernel_graph.h"
#include "isp/compute/cuda/nvrtc.h"

namespace ispd::compute {
namespace {

using cuda::check;
using cuda::Driver;
using cuda::driver;
using cuda::Owned;

struct Marker : Owned<cuda::Marker, &Driver::markerDestroy> {
  Marker(cuda::Context context, unsigned flags) : Owned(context) {
    check(driver().markerCreate(receive(), flags), "create an event");
  }
};

struct CudaBuffer : Buffer {
  cuda::Address address = 0;
  size_t size = 0;
};

struct DeviceMemory final : CudaBuffer {
  DeviceMemory(cuda::Context context, size_t bytes) : memory(context) {
    check(driver().allocate(memory.receive(), bytes), "take device memory");
    address = memory.get();
    size = bytes;
  }
  Owned<cuda::Address, &Driver::release> memory;
};

/// The host's pages, pinned and mapped for the device.
struct RegisteredMemory final : CudaBuffer {
  RegisteredMemory(cuda::Context context, std::span<uint8_t> pages) : registration(context) {
    check(driver().registerHost(pages.data(), pages.size(), cuda::kRegisterDeviceMap), "pin host memory");
    *registration.receive() = pages.data();
    check(driver().addressOfHost(&address, pages.data(), 0), "map host memory");
    size = pages.size();
  }
  Owned<void*, &Driver::unregisterHost> registration;
};

struct CudaHostBuffer final : HostBuffer {
  CudaHostBuffer(cuda::Context context, size_t bytes) : memory(context), size(bytes) {
    check(driver().allocateHost(memory.receive(), size, 0), "take host memory");
  }
  std::span<uint8_t> bytes() override { return {static_cast<uint8_t*>(memory.get()), size}; }
  Owned<void*, &Driver::releaseHost> memory;
  size_t size;
};

struct CudaKernel final : Kernel {
  CudaKernel(cuda::Context context, const Binary& binary, const std::string& name) : code(context) {
    check(driver().moduleLoad(code.receive(), binary.data()), "load a kernel");
    check(driver().moduleEntry(&entry, code.get(), name.c_str()), "find a kernel");
    int sharedBytes = 0;
    check(driver().entryAttribute(&maxGroupItems, cuda::kEntryMaxThreadsPerBlock, entry), "query a kernel");
    check(driver().entryAttribute(&sharedBytes, cuda::kEntrySharedBytes, entry), "query a kernel");
    localMemoryBytes = sharedBytes;
  }
  Owned<cuda::Module, &Driver::moduleUnload> code;
  cuda::Entry entry = nullptr;
};

struct CudaEvent final : Event {
  explicit CudaEvent(cuda::Context context)
      : marker(context, cuda::kEventBlockingSync | cuda::kEventDisableTiming) {}
  void wait() override { check(driver().markerWait(marker.use()), "finish a frame"); }
  Marker marker;
};

struct CudaTimer final : Timer {
  explicit CudaTimer(cuda::Context context) : start(context, 0), end(context, 0) {}
  double milliseconds() override {
    float elapsed = 0;
    check(driver().markerElapsed(&elapsed, start.use(), end.get()), "read a timer");
    return elapsed;
  }
  Marker start;
  Marker end;
};

class CudaQueue final : public Queue {
public:
  explicit CudaQueue(cuda::Context context) : context_(context), stream_(context) {
    check(driver().streamCreate(stream_.receive(), cuda::kStreamNonBlocking), "create a stream");
  }
  ~CudaQueue() override { driver().streamFinish(stream_.use()); }

  void upload(std::span<const uint8_t> from, Buffer& to) override {
    check(driver().upload(addressOf(to), from.data(), from.size(), stream_.use()), "upload");
  }

  void download(const Buffer& from, std::span<uint8_t> to) override {
    check(driver().download(to.data(), addressOf(from), to.size(), stream_.use()), "download");
  }

  void clear(Buffer& buffer) override {
    check(driver().fill(addressOf(buffer), 0, static_cast<CudaBuffer&>(buffer).size, stream_.use()),
          "clear a buffer");
  }

  void move(Buffer& buffer, size_t from, size_t to, size_t bytes) override {
    check(driver().copy(addressOf(buffer) + to, addressOf(buffer) + from, bytes, stream_.use()), "copy");
  }

  void launch(std::span<const Launch> launches, Timer* timer) override {
    const cuda::Stream stream = stream_.use();
    describe(launches);
    if (launches.size() > 1 && !(graph_ && graph_->update(calls_)))
      graph_.emplace(context_, calls_, launches);
    if (timer)
      record(static_cast<CudaTimer*>(timer)->start);
    if (launches.size() > 1) {
      graph_->launch(stream);
    } else {
      const cuda::KernelCall& call = calls_.front();
      check(driver().launch(call.entry, call.groups[0], call.groups[1], call.groups[2], call.items[0], 1, 1,
                            0, stream, call.arguments, nullptr),
            "launch a kernel");
    }
    if (timer)
      record(static_cast<CudaTimer*>(timer)->end);
  }

  void signal(Event& event) override { record(static_cast<CudaEvent&>(event).marker); }

  void waitFor(Event& event) override {
    check(driver().streamWait(stream_.use(), static_cast<CudaEvent&>(event).marker.get(), 0),
          "order its streams");
  }

  void finish() override { check(driver().streamFinish(stream_.use()), "finish its work"); }

private:
  static const cuda::Address& addressOf(const Buffer& buffer) {
    return static_cast<const CudaBuffer&>(buffer).address;
  }
  void record(const Marker& marker) {
    check(driver().markerRecord(marker.get(), stream_.use()), "record an event");
  }

  void describe(std::span<const Launch> launches) {
    calls_.clear();
    values_.resize(std::max(values_.size(), launches.size()));
    for (const Launch& launch : launches) {
      std::vector<const void*>& values = values_[calls_.size()];
      values.clear();
      for (const Argument& argument : launch.arguments) {
        values.push_back(argument.buffer ? static_cast<const void*>(&addressOf(*argument.buffer))
                                         : argument.value.data());
      }
      calls_.push_back({.entry = static_cast<CudaKernel*>(launch.kernel)->entry,
                        .groups = {launch.groups.width, launch.groups.height, launch.layers},
                        .items = {launch.groupItems, 1, 1},
                        .arguments = values.data()});
    }
  }

  cuda::Context context_;
  Owned<cuda::Stream, &Driver::streamDestroy> stream_;
  std::vector<std::vector<const void*>> values_;
  std::vector<cuda::KernelCall> calls_;
  std::optional<cuda::KernelGraph> graph_;
};

int deviceAt(int index) {
  int device = 0;
  check(driver().deviceAt(&device, index), "find the device");
  return device;
}

int attribute(int device, cuda::Attribute which) {
  int value = 0;
  check(driver().deviceAttribute(&value, which, device), "query the device");
  return value;
}

class CudaDevice final : public Device {
public:
  explicit CudaDevice(DeviceInfo info) : info_(std::move(info)) {
    const int device = deviceAt(info_.index);
    capability_ = 10 * attribute(device, cuda::kCapabilityMajor) + attribute(device, cuda::kCapabilityMinor);
    check(driver().contextCreate(&context_, cuda::kContextBlockingSync | cuda::kContextMapsHost, device),
          "open the device");
  }
  ~CudaDevice() override { driver().contextDestroy(context_); }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Buffer> createBuffer(size_t bytes) override {
    return std::make_unique<DeviceMemory>(context_, bytes);
  }
  std::unique_ptr<HostBuffer> createHostBuffer(size_t bytes) override {
    return std::make_unique<CudaHostBuffer>(context_, bytes);
  }
  std::unique_ptr<Buffer> importPages(std::span<uint8_t> pages) override {
    return std::make_unique<RegisteredMemory>(context_, pages);
  }
  std::unique_ptr<Queue> createQueue() override { return std::make_unique<CudaQueue>(context_); }
  std::unique_ptr<Event> createEvent() override { return std::make_unique<CudaEvent>(context_); }
  std::unique_ptr<Timer> createTimer() override { return std::make_unique<CudaTimer>(context_); }

  std::string buildOptions() const override { return join(nvrtc::options(capability_), " "); }

  Compiled compile(const std::string& source, const std::string& entry) override {
    Compiled compiled{nullptr, nvrtc::compile(source, entry, capability_)};
    compiled.kernel = load(compiled.binary, entry);
    return compiled;
  }

  std::unique_ptr<Kernel> load(const Binary& binary, const std::string& entry) override {
    return std::make_unique<CudaKernel>(context_, binary, entry);
  }

private:
  DeviceInfo info_;
  int capability_ = 0;
  cuda::Context context_ = nullptr;
};

}  // namespace

std::vector<DeviceInfo> listCudaDevices() {
  check(driver().init(0), "start");
  int version = 0;
  int count = 0;
  check(driver().version(&version), "tell its version");
  check(driver().deviceCount(&count), "list its devices");
  if (count == 0)
    throw Error("CUDA: no device");

  std::vector<DeviceInfo> list;
  for (int index = 0; index < count; ++index) {
    const int device = deviceAt(index);
    std::array<char, 256> name{};
    size_t memory = 0;
    check(driver().deviceName(name.data(), name.size() - 1, device), "query the device");
    check(driver().deviceMemory(&memory, device), "query the device");
    list.push_back(
        {.backend = Backend::Cuda,
         .kind = attribute(device, cuda::kIntegrated) ? DeviceKind::IntegratedGpu : DeviceKind::DiscreteGpu,
         .vendor = Vendor::Nvidia,
         .name = name.data(),
         .driver = fmt::format("CUDA {}.{}, NVRTC {}", version / 1000, version % 1000 / 10, nvrtc::version()),
         .memoryBytes = memory,
         .localMemoryBytes = static_cast<size_t>(attribute(device, cuda::kMaxSharedMemoryPerBlock)),
         .maxGroupItems = attribute(device, cuda::kMaxThreadsPerBlock),
         // Before Volta, only Jetsons have it at full rate.
         .halfPrecision =
             attribute(device, cuda::kCapabilityMajor) >= 7 || attribute(device, cuda::kIntegrated),
         .index = index});
  }
  return list;
}

std::shared_ptr<Device> openCudaDevice(const DeviceInfo& info) {
  return std::make_shared<CudaDevice>(info);
}

}  // namespace ispd::compute
