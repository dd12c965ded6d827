#pragma once

#include "daemon/sources/v4l2/media_graph.h"
#include "daemon/sources/v4l2/video_node.h"

/// The formats on the pads between a sensor and its video node.
namespace ispd::v4l2 {

/// What the sensor can send and the node can store.
std::vector<Mode> modesOf(const Route& route, const VideoNode& node);

/// Sets every pad, from the sensor on. Returns the mode for the node, which a block on the way can change.
Mode setPadFormats(const Route& route, const VideoNode& node, Mode mode);

/// For sensors without blanking controls. Returns the rate that the driver took, if it tells.
std::optional<Fraction> setSensorRate(const Route& route, Fraction fps);

Size sizeAt(const Pad& pad);
/// "1920x1080 SRGGB10"; empty if the pad does not tell.
std::string describeFormatAt(const Pad& pad);

}  // namespace ispd::v4l2
