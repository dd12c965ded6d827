#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "isp/base/geometry.h"
#include "isp/compute/devices.h"

/// All that the rest of ispd knows of OpenCL and CUDA. Every call throws Error if the device fails.
namespace ispd::compute {

/// The base of everything that a device hands out. None may outlive its device.
class Resource {
public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

class Buffer : public Resource {};

/// What one compiled kernel can take may be less than its device's limits.
class Kernel : public Resource {
public:
  int maxGroupItems = std::numeric_limits<int>::max();
  size_t localMemoryBytes = 0;  ///< What a work-group takes, with all that the compiler has added.
};

/// Host memory that the device can copy to and from while the host does something else.
class HostBuffer : public Resource {
public:
  virtual std::span<uint8_t> bytes() = 0;
};

class Event : public Resource {
public:
  /// Sleeps until the work before its last Queue::signal() is done, if there was one.
  virtual void wait() = 0;
};

class Timer : public Resource {
public:
  /// The device time of the last launches that it was given to, which must have finished. It is 0 if the
  /// runtime has no clock, as Rusticl 22 has not.
  virtual double milliseconds() = 0;
};

/// A buffer, or else a value that is copied at the launch.
struct Argument {
  const Buffer* buffer = nullptr;
  std::span<const std::byte> value;
};

struct Launch {
  Kernel* kernel = nullptr;
  Size groups;
  int groupItems = 1;
  std::span<const Argument> arguments;
  /// The earlier launches of its batch that it must wait for. It may overlap the others.
  std::span<const int> after;
  /// The grid's third dimension.
  int layers = 1;
};

/// Work runs in order within a queue, and queues run side by side. Only finish() waits.
class Queue : public Resource {
public:
  virtual void upload(std::span<const uint8_t> from, Buffer& to) = 0;
  virtual void download(const Buffer& from, std::span<uint8_t> to) = 0;
  virtual void clear(Buffer& buffer) = 0;
  /// Copies between two parts of a buffer that do not overlap.
  virtual void move(Buffer& buffer, size_t from, size_t to, size_t bytes) = 0;
  /// An imported buffer is the device's to use only between these two.
  virtual void acquire(Buffer& /*buffer*/) {}
  virtual void release(Buffer& /*buffer*/) {}
  /// A batch that repeats the queue's last one, with other arguments, is the cheapest to launch.
  virtual void launch(std::span<const Launch> launches, Timer* timer) = 0;
  virtual void signal(Event& event) = 0;
  virtual void waitFor(Event& event) = 0;
  virtual void finish() = 0;
};

using Binary = std::vector<uint8_t>;

class Device : public Resource {
public:
  virtual const DeviceInfo& info() const = 0;

  virtual std::unique_ptr<Buffer> createBuffer(size_t bytes) = 0;
  virtual std::unique_ptr<HostBuffer> createHostBuffer(size_t bytes) = 0;
  /// Buffers in memory that must outlive them; null if the runtime has no way. See share(), which tests them.
  virtual std::unique_ptr<Buffer> importPages(std::span<uint8_t> pages) = 0;
  virtual std::unique_ptr<Buffer> importDmaBuf(int /*fd*/, size_t /*bytes*/) { return nullptr; }
  virtual std::unique_ptr<Queue> createQueue() = 0;
  virtual std::unique_ptr<Event> createEvent() = 0;
  virtual std::unique_ptr<Timer> createTimer() = 0;

  struct Compiled {
    std::unique_ptr<Kernel> kernel;
    Binary binary;  ///< Empty if the driver keeps it to itself.
  };
  /// All that shapes a binary, apart from the source, the device and its driver.
  virtual std::string buildOptions() const { return {}; }
  /// The error for a source that does not build holds the compiler's log.
  virtual Compiled compile(const std::string& source, const std::string& entry) = 0;
  virtual std::unique_ptr<Kernel> load(const Binary& binary, const std::string& entry) = 0;
};

}  // namespace ispd::compute
