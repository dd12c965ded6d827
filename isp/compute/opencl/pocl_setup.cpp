#include "isp/compute/opencl/pocl_setup.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "isp/compute/program_cache.h"

namespace ispd::compute {
namespace {

/// PoCL aborts on a damaged cache and has no device without a writable one. ProgramCache does the caching,
/// so PoCL only gets a folder to work in, which starts empty.
class PoclWorkFolder {
public:
  PoclWorkFolder() {
    if (std::getenv("POCL_CACHE_DIR"))
      return;
    const char* temporary = std::getenv("TMPDIR");
    // The cache comes first because PoCL runs code from here, and /tmp may be mounted noexec.
    for (const std::string& parent : {defaultCacheFolder(), std::string(temporary ? temporary : "/tmp")}) {
      std::error_code ignored;
      std::filesystem::create_directories(parent, ignored);
      std::string path = parent + "/ispd-pocl-XXXXXX";
      if (!parent.empty() && mkdtemp(path.data())) {
        path_ = path;
        setenv("POCL_CACHE_DIR", path_.c_str(), 1);
        return;
      }
    }
  }
  PoclWorkFolder(const PoclWorkFolder&) = delete;
  PoclWorkFolder& operator=(const PoclWorkFolder&) = delete;
  ~PoclWorkFolder() {
    std::error_code ignored;
    if (!path_.empty())
      std::filesystem::remove_all(path_, ignored);
  }

private:
  std::string path_;
};

}  // namespace

void setUpPocl() {
  static const PoclWorkFolder kFolder;
  // Otherwise each kernel is compiled a second time, during its first frame, and gains nothing.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}

}  // namespace ispd::compute
