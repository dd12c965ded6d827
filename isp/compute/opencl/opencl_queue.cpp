#include "isp/compute/opencl/opencl_queue.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace ispd::compute::opencl {
namespace {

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
    check(queue_.enqueueNDRangeKernel(
              native, cl::NullRange,
              cl::NDRange(items * launch.groups.width, launch.groups.height, launch.layers),
              cl::NDRange(items, 1, 1), nullptr, event),
          "launch a kernel");
  }

  cl::CommandQueue queue_;
};

}  // namespace

std::unique_ptr<Queue> makeQueue(cl::CommandQueue queue) {
  return std::make_unique<ClQueue>(std::move(queue));
}

std::unique_ptr<Event> makeEvent(bool driverSpins) {
  return std::make_unique<ClEvent>(driverSpins);
}

std::unique_ptr<Timer> makeTimer() {
  return std::make_unique<ClTimer>();
}

}  // namespace ispd::compute::opencl
