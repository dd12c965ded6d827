#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "isp/base/param.h"

/// Lens positions are shares of the motor's travel: 0 is the farthest focus, and 1 the nearest.
namespace ispd {

/// The `focus` section.
struct FocusSettings {
  enum class Mode { Continuous, Once, Manual };

  Mode mode = Mode::Continuous;
  std::vector<float> region;  ///< As in Metering, but empty for the middle.
  std::optional<float> position;

  Params params();
  bool operator==(const FocusSettings&) const = default;
};

struct FocusStatus {
  enum class State {
    Manual,
    Waiting,  ///< A search is due once there is something to focus on.
    Searching,
    Focused,
    Failed,  ///< No position was sharper than the others, so the lens went back.
  };

  State state = State::Waiting;
  float position = 0;

  std::string_view stateName() const;
};

}  // namespace ispd
