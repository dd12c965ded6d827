#pragma once

#include <cstdlib>
#include <string>
#include <utility>

namespace ispd {

/// systemd's state folder for the service, or else the user's. Empty if there is neither. It may not exist
/// yet.
inline std::string stateFolder() {
  for (const auto& [variable, below] :
       {std::pair{"STATE_DIRECTORY", ""}, {"XDG_STATE_HOME", "/ispd"}, {"HOME", "/.local/state/ispd"}}) {
    if (const char* folder = std::getenv(variable); folder && *folder)
      return std::string(folder) + below;
  }
  return {};
}

}  // namespace ispd
