#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>

#include "isp/base/error.h"

namespace ispd {

/// An empty, private folder that goes away with the object.
class ScratchFolder {
public:
  ScratchFolder() : path_((std::filesystem::temp_directory_path() / "ispd-XXXXXX").string()) {
    if (!mkdtemp(path_.data()))
      throw Error("cannot create {}: {}", path_, std::strerror(errno));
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

}  // namespace ispd
