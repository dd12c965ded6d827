#include "daemon/sources/libcamera/manager.h"

#include <libcamera/logging.h>
#include <libcamera/property_ids.h>
#include <libcamera/version.h>
#include <linux/netlink.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>

#include "daemon/devices/udev.h"
#include "daemon/sources/libcamera/cameras.h"
#include "daemon/sources/libcamera/log_relay.h"
#include "daemon/sources/libcamera/raw_stream.h"
#include "daemon/sources/v4l2/cameras.h"
#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

namespace lc = libcamera;

/// As libcamera starts, it resets the format and flips of every sensor, even under another program's stream.
/// So it is left alone if the sensor of that name, or else every sensor, is busy.
void requireIdleSensor(const v4l2::Survey& survey, const std::string& name) {
  const v4l2::Camera* named = name.empty() ? nullptr : survey.find(name);
  std::map<std::string, std::string> refusals;  // By sensor; empty for an idle one.
  for (const v4l2::Camera& camera : survey.cameras) {
    if (named ? camera.sensor() != named->sensor() || !named->route : !camera.route)
      continue;
    std::string& refusal = refusals[camera.route->sensor().node];
    try {
      if (camera.route->isEnabled())
        v4l2::VideoNode(camera.node).checkIsFree();
    } catch (const Error& error) {
      refusal = error.what();
    }
  }
  const auto isIdle = [](const auto& sensor) { return sensor.second.empty(); };
  if (!refusals.empty() && std::ranges::none_of(refusals, isIdle))
    throw Error("{}", refusals.begin()->second);
}

/// Most pipeline handlers never remove a camera that has gone, and libcamera aborts when udev announces it
/// again. Each attempt to open a camera has a new manager, so none needs udev's events. libcamera has no
/// switch for them, but its monitor is the only one in the process.
void muteUdevMonitor() {
  constexpr int kUdevGroup = 2;
  const auto has = [](int fd, int option, int wanted) {
    int value = 0;
    socklen_t size = sizeof value;
    return getsockopt(fd, SOL_SOCKET, option, &value, &size) == 0 && value == wanted;
  };
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int fd = std::stoi(entry.path().filename());
    if (has(fd, SO_DOMAIN, AF_NETLINK) && has(fd, SO_PROTOCOL, NETLINK_KOBJECT_UEVENT))
      setsockopt(fd, SOL_NETLINK, NETLINK_DROP_MEMBERSHIP, &kUdevGroup, sizeof kUdevGroup);
  }
}

}  // namespace

LibcameraManager::LibcameraManager(std::string name) : name_(std::move(name)) {
  const v4l2::Survey survey = v4l2::surveyDevices();
  requireIdleSensor(survey, name_);
  if (!survey.problems.empty())
    obstacle_ = survey.problems[0];
  if (!std::getenv("LIBCAMERA_LOG_LEVELS") && !std::getenv("LIBCAMERA_LOG_FILE"))
    lc::logSetStream(&libcameraLogRelay());
  manager_ = std::make_unique<lc::CameraManager>();
  if (const int result = manager_->start(); result < 0)
    throw Error("libcamera cannot start: {}", std::strerror(-result));
  muteUdevMonitor();
}

std::shared_ptr<lc::Camera> LibcameraManager::find() const {
  std::vector<std::shared_ptr<lc::Camera>> exact;
  std::vector<std::shared_ptr<lc::Camera>> partial;
  std::vector<std::string> known;
  for (const auto& camera : cameras()) {
    known.push_back(fmt::format("{} ({})", modelOf(*camera), camera->id()));
    if (camera->id() == name_ || modelOf(*camera) == name_)
      exact.push_back(camera);
    if (lowercase(known.back()).find(lowercase(name_)) != std::string::npos)
      partial.push_back(camera);
  }
  const auto& matches = exact.empty() ? partial : exact;
  if (known.empty())
    throw Error("libcamera finds no camera; {}",
                obstacle_.value_or("check that the sensor's driver is loaded and that udev runs"));
  if (matches.empty())
    throw Error("libcamera finds no camera '{}'; it has {}", name_, join(known));
  for (const auto& camera : matches) {
    if (!rawFormatsOf(*camera).empty())
      return camera;
  }
  // Not an InputError: a raw camera may yet appear beside this one.
  throw Error("{}", whyNoRawStream(*matches[0]));
}

std::optional<std::string> LibcameraManager::videoNodeOf(const lc::Camera& camera) const {
  const auto isOfCamera = [&](dev_t number) {
#if LIBCAMERA_VERSION_MAJOR == 0 && LIBCAMERA_VERSION_MINOR < 1
    return manager_->get(number).get() == &camera;
#else
    const auto numbers = camera.properties().get(lc::properties::SystemDevices);
    return numbers && std::count(numbers->begin(), numbers->end(), static_cast<int64_t>(number)) > 0;
#endif
  };
  for (const UdevDevice& device : findDevices("video4linux", "video*")) {
    if (isOfCamera(device.number))
      return device.node;
  }
  return std::nullopt;
}

std::vector<LibcameraCamera> libcameraCameras() {
  const LibcameraManager manager("");
  std::vector<LibcameraCamera> found;
  for (const auto& camera : manager.cameras())
    found.push_back({camera->id(), modelOf(*camera), rawFormatsOf(*camera)});
  return found;
}

}  // namespace ispd
