#include "isp/control/focus.h"

#include <array>

namespace ispd {

Params FocusSettings::params() {
  return {{"mode",
           &mode,
           {"continuous", "once", "manual"},
           "`once` focuses at the start, and again at `ispd ctl focus`."},
          {"region", &region, Range{4, 4}, Range{0, 1},
           "What is focused on: left, top, width and height as shares of the sensor's frame. Auto is the "
           "middle."},
          {"position", &position, Range{0, 1},
           "Where `manual` holds the lens, from 0 for far to 1 for near. Auto leaves it where it is."}};
}

std::string_view FocusStatus::stateName() const {
  constexpr std::array kNames{"manual", "waiting", "searching", "focused", "failed"};
  return kNames.at(static_cast<size_t>(state));
}

}  // namespace ispd
