#include "daemon/stream/exposure_loop.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <utility>

namespace ispd {

using namespace std::chrono_literals;

ExposureLoop::ExposureLoop(Source& source, const StreamInfo& stream, const ExposureSettings& settings,
                           const std::string& folder)
    : source_(source), nextSave_(Clock::now() + 10s) {
  if (folder.empty() || !source.isCamera())
    return;
  std::string name = stream.sensorName;
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return !std::isalnum(c); }, '_');
  path_ = folder + "/exposure-" + name;
  if (std::ifstream(path_) >> remembered_ && remembered_ > 0)
    send({splitExposure(remembered_, stream.exposure.value_or(ExposureLimits{}), settings)});
}

void ExposureLoop::send(const SensorRequest& request) {
  if (request.exposure) {
    source_.requestExposure(*request.exposure);
    requested_ = *request.exposure;
  }
  // Many devices are only ever switched off, but their flash wears.
  if (Clock::now() >= nextSave_) {
    nextSave_ = Clock::now() + 10min;
    remember();
  }
}

void ExposureLoop::hold(const std::optional<ExposureRequest>& exposure) {
  if (std::exchange(held_, exposure) != exposure && (exposure || requested() > 0))
    source_.requestExposure(exposure.value_or(requested_));
}

/// Losing it costs a few badly exposed frames, so failure is not reported, and nothing waits for the disk.
void ExposureLoop::remember() {
  if (path_.empty() || requested() == 0 || std::exchange(remembered_, requested()) == requested())
    return;
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
  std::ofstream(path_) << remembered_ << '\n';
}

}  // namespace ispd
