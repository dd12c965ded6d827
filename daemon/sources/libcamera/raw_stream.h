#pragma once

#include <libcamera/camera.h>

#include <memory>
#include <string>
#include <vector>

#include "daemon/sources/libcamera/cameras.h"
#include "daemon/sources/libcamera/capture.h"

/// What a libcamera camera offers in raw formats, and the choice among them.
namespace ispd {

/// The camera's id if it names no model.
std::string modelOf(const libcamera::Camera& camera);

std::vector<LibcameraFormat> rawFormatsOf(libcamera::Camera& camera);
/// For a camera without raw formats: what it gives in their place, and the cure.
std::string whyNoRawStream(libcamera::Camera& camera);

/// Sets up one raw stream of an acquired camera, and fills in the model, format and flips of `stream`.
std::unique_ptr<libcamera::CameraConfiguration> configureRawStream(libcamera::Camera& camera,
                                                                   const LibcameraRequest& request,
                                                                   LibcameraStream& stream);

}  // namespace ispd
