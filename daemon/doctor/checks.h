#pragma once

#include "daemon/config/config.h"
#include "daemon/doctor/finding.h"
#include "daemon/sources/source.h"

/// Each may also fail by throwing.
namespace ispd::doctor {

/// What `ispd check` does, but that it leaves a camera or a pipe closed.
Finding checkConfiguration(const config::Config& config);

/// Runs the default chain on a known picture, on the device that the section asks for.
Finding checkChain(const config::Section& compute);

/// Whether an ispd is running, as far as the usual places for its socket tell.
bool serviceIsRunning();
/// What the running ispd says of its camera and its sinks.
Finding checkService();

/// Takes some frames, and has a raw sensor change its exposure and gain. A camera is left alone if it
/// `mayBeInUse`, and a pipe always is.
Finding checkSource(const config::Config& config, bool mayBeInUse);
Finding checkOpenSource(Source& source, const StreamInfo& stream);

/// Shows a caption on a device for a second. A device or a shared sink is left alone if it `mayBeInUse`. The
/// trial of a file or of a shared sink leaves no trace.
Finding checkSink(const config::Config& config, const config::Section& section, bool mayBeInUse);

/// Whether the section's path is a pipe or a device, where a trial would take or add data.
bool pathIsStream(const config::Section& section);
/// Null for a camera or a pipe, which only its own check may open.
std::unique_ptr<Source> harmlessSource(const config::Config& config);

}  // namespace ispd::doctor
