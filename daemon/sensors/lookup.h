#pragma once

#include <optional>

#include "daemon/base/stream_info.h"
#include "daemon/config/config.h"
#include "daemon/sensors/profile_file.h"

/// From `sensor: NAME|FILE`, if there is one, to what applies. Each function throws InputError.
namespace ispd {

/// From the bottom up: what the source knows, the model's published facts, the tuning file that libcamera has
/// installed for it, and the chosen file.
SensorProfile sensorProfileFor(const std::optional<config::Setting>& choice, const StreamInfo& stream);

/// The same for a whole configuration. What the service has calibrated lies on top, and a camera does not
/// take the hot pixels of another machine's.
SensorProfile configuredProfile(const config::Config& config, const StreamInfo& stream);

/// The files that it may read, which nothing else must write.
std::vector<std::string> profileFilesOf(const config::Config& config);

/// The tuning that lies beneath a profile. Empty if there is none.
ProfileFile installedTuningFor(const ProfileFile& profile, const StreamInfo& stream);

/// What the choice itself holds, without what lies beneath.
ProfileFile chosenProfile(const config::Setting& choice);

/// What is to take the place of the facts that a camera finds by its sensor's name.
ControlFacts controlFactsFor(const std::optional<config::Setting>& choice);

}  // namespace ispd
