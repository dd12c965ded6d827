#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>

#include "daemon/control/client.h"
#include "daemon/tune/http.h"

/// What the page does with a single frame. Each throws Error if none comes.
namespace ispd::tune {

/// The chain's picture at its full size, as a JPEG.
Response snapshot(ControlClient& client);

/// Sets the white balance gains that make a place on the sensor grey, and gives their `key` and `gains`.
/// The place is in shares of the frame. Throws InputError if it is clipped, black or masked.
nlohmann::json pickGrey(ControlClient& client, std::array<float, 2> place);

}  // namespace ispd::tune
