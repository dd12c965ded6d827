#pragma once

#include <exception>

#include "daemon/control/channel.h"
#include "daemon/control/server.h"

namespace ispd {

/// Answers one client's requests until it leaves, oversteps a limit or has its channel shut down.
void serveClient(Channel& channel, Remote& remote, const ControlLimits& limits) noexcept;

/// Tells a client why it is dropped, if that takes no waiting.
void turnAway(Channel& channel, const std::exception& reason) noexcept;

}  // namespace ispd
