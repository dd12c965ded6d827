#pragma once

#include "daemon/base/stream_info.h"
#include "daemon/config/config.h"
#include "daemon/settings/saved_tuning.h"

namespace ispd {

/// The `privacy` section.
struct PrivacySettings {
  Polygons masks;
  Size drawnAt;

  Params params();
  /// Throws InputError.
  static PrivacySettings of(const config::Section& section);
};

/// Throws InputError if the section's masks were drawn on frames of another size. A sensor's modes show
/// different parts of it, so they could then cover the wrong things.
void checkMasksFit(const config::Section& privacy, const StreamInfo& stream);

/// For a command that otherwise leaves saved tuning aside.
void takeSavedMasks(config::Config& config, const SavedTuning& saved);

/// The section's masks and those that a recording was made with, whose black must not be metered either.
Polygons masksOver(const config::Section& privacy, const Polygons& blanked);

/// What stays of the saved tuning when the rest goes back to the files: its masks, on top of theirs.
SavedTuning::Settings masksToKeep(const SavedTuning::Settings& saved, const config::Config& files);

/// A live change. If it has masks, they were drawn on this stream, and it gets a setting that says so.
std::vector<config::Setting> withDrawingSize(std::vector<config::Setting> change, const StreamInfo& stream);

}  // namespace ispd
