#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/sources/libcamera/capture.h"

namespace libcamera {
class Camera;
class CameraConfiguration;
class CameraManager;
}  // namespace libcamera

namespace ispd {

/// Finds libcamera's cameras and settles their formats. It must outlive them, and libcamera allows a process
/// only one at a time.
class LibcameraManager {
public:
  /// `name` is the wanted camera's id or model, or a part of either; it may be empty.
  explicit LibcameraManager(std::string name);
  ~LibcameraManager();

  std::vector<std::shared_ptr<libcamera::Camera>> cameras() const;
  /// The first that fits the name and has a raw stream. Throws Error.
  std::shared_ptr<libcamera::Camera> find() const;
  /// One of the camera's capture nodes, or nothing if libcamera does not tell.
  std::optional<std::string> videoNodeOf(const libcamera::Camera& camera) const;

private:
  std::string name_;
  std::optional<std::string> obstacle_;  ///< Such as a node that may not be opened, with the cure.
  std::unique_ptr<libcamera::CameraManager> manager_;
};

/// Sets up one raw stream of an acquired camera, and fills in the model, format and flips of `stream`.
std::unique_ptr<libcamera::CameraConfiguration> configureRawStream(libcamera::Camera& camera,
                                                                   const LibcameraRequest& request,
                                                                   LibcameraStream& stream);

}  // namespace ispd
