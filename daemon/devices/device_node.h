#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "daemon/files/unique_fd.h"

namespace ispd {

/// What to do about a node that this user may not open.
std::string permissionCure(const std::string& path);

/// An open file under /dev, which does not block. Every error names it.
class DeviceNode {
public:
  /// Throws Error with the cure: the group to join, or `cureIfMissing`, such as the module to load.
  explicit DeviceNode(std::string path, std::string_view cureIfMissing = {});

  const std::string& path() const { return path_; }
  int fd() const { return fd_.get(); }

  /// An ioctl. Returns 0, or the errno.
  int tryControl(unsigned long request, void* argument) const;
  /// Throws Error: "/dev/video0: cannot <action>: <reason>".
  void control(unsigned long request, void* argument, std::string_view action) const;

private:
  std::string path_;
  UniqueFd fd_;
};

/// A driver's buffer, mapped for reading and writing.
class Mapping {
public:
  Mapping(const DeviceNode& node, off_t offset, size_t length);
  /// For a descriptor that is no node, such as a dma-buf. Errors name `owner`.
  Mapping(int fd, std::string_view owner, off_t offset, size_t length);
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  ~Mapping();

  std::span<uint8_t> bytes() const { return bytes_; }

private:
  std::span<uint8_t> bytes_;
};

}  // namespace ispd
