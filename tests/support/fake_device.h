#pragma once

#include <string>

#include "isp/base/scratch_folder.h"

namespace ispd::test {

/// A plain file whose ioctls, from the program or its libraries, come to control(). It can be mapped as it
/// is. Link fake_device.cpp, which replaces the C library's ioctl().
class FakeDevice {
public:
  FakeDevice();
  FakeDevice(const FakeDevice&) = delete;
  virtual ~FakeDevice();

  const std::string& path() const { return path_; }

  /// Returns 0, or the errno.
  virtual int control(unsigned long request, void* argument) = 0;

private:
  ScratchFolder folder_;
  std::string path_;
};

}  // namespace ispd::test
