#include "daemon/devices/loopbacks.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "isp/base/text.h"

namespace ispd {

std::vector<Loopback> listLoopbacks() {
  std::vector<Loopback> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/class/video4linux", ignored)) {
    if (!std::filesystem::exists(entry.path() / "max_openers", ignored))
      continue;
    Loopback& listed = found.emplace_back(Loopback{"/dev/" + entry.path().filename().string()});
    std::getline(std::ifstream(entry.path() / "name"), listed.label);
  }
  std::ranges::sort(found, {}, [](const Loopback& listed) {
    return std::tuple(lowercase(listed.label).find("ispd") == std::string::npos, listed.path.size(),
                      listed.path);
  });
  return found;
}

}  // namespace ispd
