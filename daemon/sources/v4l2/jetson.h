#pragma once

#include <string_view>

#include "daemon/sources/v4l2/video_node.h"

/// What NVIDIA's capture driver needs beyond plain V4L2.
namespace ispd::jetson {

bool drives(const DeviceNode& node);

/// Takes the node back from Argus, and picks the sensor's mode. Returns the stride to ask for, which is
/// `stride` unless that is 0.
int prepare(const DeviceNode& node, const v4l2::Mode& mode, int stride);

/// The device tree's list of what this machine is compatible with.
std::string thisSoc();
/// How far up in their words the SoC stores the samples.
int sampleShift(std::string_view soc, const PixelFormat& pixel);

}  // namespace ispd::jetson
