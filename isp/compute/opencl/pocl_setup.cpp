#include "isp/compute/opencl/pocl_setup.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <set>

#include "isp/base/error.h"
#include "isp/base/unique_fd.h"
#include "isp/compute/program_cache.h"

namespace ispd::compute {
namespace {

constexpr std::string_view kPrefix = "ispd-pocl-";

/// Several times what the largest kernel takes while it is compiled.
constexpr int kRoomMegabytes = 4;

std::string temporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder ? folder : "/tmp";
}

/// Why a folder cannot take a kernel, as an errno; 0 if it can, or if there is no telling.
int lackOfRoom(const std::string& folder) {
  const UniqueFd file(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR));
  const int reason = file && fallocate(file.get(), 0, 0, kRoomMegabytes << 20) == 0 ? 0 : errno;
  return reason == ENOSPC || reason == EDQUOT || reason == EFBIG ? reason : 0;
}

/// The lock lasts as long as the descriptor, which is empty if someone else holds it.
UniqueFd lockFolder(const std::string& path) {
  UniqueFd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder || flock(folder.get(), LOCK_EX | LOCK_NB) != 0)
    return {};
  return folder;
}

/// Those of runs that were killed. A new one may not be locked yet.
void removeAbandonedFolders(const std::string& parent) {
  namespace fs = std::filesystem;
  const auto settled = fs::file_time_type::clock::now() - std::chrono::minutes(1);
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored), end; entry != end; entry.increment(ignored)) {
    if (entry->path().filename().string().starts_with(kPrefix) && entry->last_write_time(ignored) < settled &&
        lockFolder(entry->path()))
      fs::remove_all(entry->path(), ignored);
  }
}

/// PoCL aborts on a damaged cache and has no device without a writable one. ProgramCache does the caching,
/// so PoCL only gets a folder to work in, which starts empty.
class PoclWorkFolder {
public:
  PoclWorkFolder() {
    if (std::getenv("POCL_CACHE_DIR"))
      return;
    // The cache comes first because PoCL runs code from here, and /tmp may be mounted noexec.
    std::array parents{defaultCacheFolder(), temporaryFolder()};
    std::error_code ignored;
    for (const std::string& parent : parents)
      std::filesystem::create_directories(parent, ignored);
    if (lackOfRoom(parents[0]))
      std::swap(parents[0], parents[1]);
    for (const std::string& parent : parents) {
      std::string path = parent + "/" + std::string(kPrefix) + "XXXXXX";
      if (!parent.empty() && mkdtemp(path.data())) {
        path_ = path;
        lock_ = lockFolder(path_);
        removeAbandonedFolders(parent);
        setenv("POCL_CACHE_DIR", path_.c_str(), 1);
        return;
      }
    }
  }
  PoclWorkFolder(const PoclWorkFolder&) = delete;
  PoclWorkFolder& operator=(const PoclWorkFolder&) = delete;
  ~PoclWorkFolder() { remove(); }

  void remove() const {
    std::error_code ignored;
    if (!path_.empty())
      std::filesystem::remove_all(path_, ignored);
  }

private:
  std::string path_;
  UniqueFd lock_;
};

}  // namespace

void setUpPocl() {
  static const PoclWorkFolder kFolder;
  // A forked child ends without its destructors.
  [[maybe_unused]] static const int kRegistered = std::at_quick_exit([] { kFolder.remove(); });
  // Otherwise each kernel is compiled a second time, during its first frame, and gains nothing.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}

void requirePoclRoom() {
  const char* chosen = std::getenv("POCL_CACHE_DIR");
  const std::string folder = chosen ? chosen : temporaryFolder();
  if (const int reason = lackOfRoom(folder))
    throw Error(
        "OpenCL needs {} MB for its kernels in {}: {}; free some space, or point XDG_CACHE_HOME elsewhere",
        kRoomMegabytes, folder, std::strerror(reason));
}

void requirePoclRoomFor(std::span<const uint8_t> binary) {
  static std::mutex mutex;
  static std::set<size_t> unpacked;
  const size_t key =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(binary.data()), binary.size()});
  const std::lock_guard lock(mutex);
  if (!unpacked.contains(key))
    requirePoclRoom();
  unpacked.insert(key);
}

}  // namespace ispd::compute
