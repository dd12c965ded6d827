#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "isp/base/error.h"

namespace ispd::test {

/// An empty folder that goes away with the object.
class ScratchFolder {
public:
  ScratchFolder() : path_((std::filesystem::temp_directory_path() / "ispd-test-XXXXXX").string()) {
    if (!mkdtemp(path_.data()))
      throw Error("cannot create {}", path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

private:
  std::string path_;
};

}  // namespace ispd::test
